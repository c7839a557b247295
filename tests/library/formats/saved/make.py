"""Writes the files in this folder with tools that are too large to install for every test run.

pip install estnltk medspacy && python make.py
"""

import json
from pathlib import Path

import medspacy
from estnltk import Text
from estnltk.converters import text_to_json
from estnltk.taggers import PhraseTagger, RegexTagger
from estnltk.taggers.system.rule_taggers import Ruleset, StaticExtractionRule
from medspacy.ner import TargetRule
from regex import compile as compile_regex

HERE = Path(__file__).parent


def estnltk_text():
    text = Text("🙂 Vererõhk 120/80.\r\nKõrge vererõhk, 165/95 mmHg.")
    text.meta["osakond"] = "süda"
    text.tag_layer("compound_tokens")
    pairs, phrases = Ruleset(), Ruleset()
    pairs.add_rules([StaticExtractionRule(compile_regex(r"\d+/\d+"), {"kind": "pair"})])
    phrases.add_rules([StaticExtractionRule(("Kõrge", "vererõhk"), {"kind": "finding"})])
    RegexTagger(pairs, output_layer="pairs", output_attributes=("kind",)).tag(text)
    PhraseTagger("phrases", "tokens", "text", phrases, output_attributes=("kind",)).tag(text)
    return text


def medspacy_doc():
    nlp = medspacy.load(medspacy_enable=["medspacy_tokenizer", "medspacy_target_matcher", "medspacy_context"])
    nlp.add_pipe("sentencizer", first=True)
    nlp.get_pipe("medspacy_target_matcher").add(
        [TargetRule("pneumonia", "PROBLEM"), TargetRule("aspirin", "DRUG")]
    )
    return nlp("🙂 No evidence of pneumonia.\r\nTakes aspirin. Now pneumonia is seen.")


if __name__ == "__main__":
    (HERE / "estnltk.json").write_text(text_to_json(estnltk_text()) + "\n", encoding="utf-8")
    saved = medspacy_doc().to_json(underscore=["is_negated"])
    (HERE / "medspacy.json").write_text(json.dumps(saved) + "\n", encoding="utf-8")

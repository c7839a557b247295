// Fields that say how to turn a dataset's matches into features.

import { listAll } from "../api/rpc.js";
import { field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { succeeded } from "../ui/operation.js";
import { loadMethods, methodFields } from "./method-fields.js";

const NEW = "new";

/**
 * Returns `{node, read()}`, where `read` gives the API's EmbeddingSpec. With `usual`, the title of the default,
 * that and the dataset's finished embeddings are offered too, and the default reads as nothing.
 */
export async function embeddingFields(dataset, usual, signal) {
  const [methods, models, corpora, embeddings] = await Promise.all([
    loadMethods(),
    listAll("ModelService/ListModels", "models", {}, { signal }),
    listAll("ModelService/ListCorpora", "corpora", {}, { signal }),
    usual
      ? listAll("EmbeddingService/ListEmbeddings", "embeddings", { parent: dataset.name }, { signal })
      : [],
  ]);
  const stored = (kind, verb) =>
    models.filter((model) => model.kind === kind).map(({ name, title }) => [name, `${verb}: ${title}`]);
  const features = select([
    ...(usual ? [["", usual]] : []),
    [NEW, "A recipe…"],
    ...embeddings.filter(succeeded).map(({ name, title }) => [name, `Made before: ${title}`]),
    ...stored("MODEL_KIND_ENCODER", "Stored model"),
  ]);
  const vectors = select([
    ["", "Train on this dataset's notes"],
    ...corpora
      .filter(({ name }) => name !== dataset.corpus)
      .map(({ name, title }) => [name, `Train on: ${title}`]),
    ...stored("MODEL_KIND_WORD_VECTORS", "Use"),
  ]);
  const recipe = methodFields(methods, "recipe", { label: "Recipe" });
  const recipeFields = h("fieldset.stack", field("Word vectors", vectors), recipe.node);
  const show = () => (recipeFields.hidden = recipeFields.disabled = features.value !== NEW);
  features.addEventListener("change", show);
  show();

  function read() {
    if (features.value.startsWith("models/")) return { encoder: features.value };
    if (features.value !== NEW) return embeddings.find(({ name }) => name === features.value)?.spec;
    const source = vectors.value.startsWith("models/") ? "wordVectors" : "corpus";
    return { recipe: recipe.read(), ...(vectors.value && { [source]: vectors.value }) };
  }

  return { node: h("div.stack", field("Features", features), recipeFields), read };
}

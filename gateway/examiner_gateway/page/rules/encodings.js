// A text file's encoding, picked by its script or region.

import { field, select, textInput } from "../ui/controls.js";
import { h } from "../ui/dom.js";

const OTHER = "other";

/** @type {SelectOption[]} */
const ENCODINGS = [
  ["", "Unicode (UTF-8), the usual one"],
  ["cp1252", "Western European, Windows (cp1252)"],
  ["cp1250", "Central European, Windows (cp1250)"],
  ["cp1257", "Baltic, Windows (cp1257)"],
  ["cp1251", "Cyrillic, Windows (cp1251)"],
  ["cp1253", "Greek, Windows (cp1253)"],
  ["cp1254", "Turkish, Windows (cp1254)"],
  ["cp1255", "Hebrew, Windows (cp1255)"],
  ["cp1256", "Arabic, Windows (cp1256)"],
  ["gb18030", "Simplified Chinese (GB18030)"],
  ["cp950", "Traditional Chinese (Big5)"],
  ["cp932", "Japanese (Shift JIS)"],
  ["cp949", "Korean (cp949)"],
  ["utf-16", "Excel's “Unicode text” (utf-16)"],
  ["utf-16-le", "Unicode (utf-16-le)"],
  ["utf-16-be", "Unicode (utf-16-be)"],
  ["utf-8", "For engineers: utf-8, with the hidden first character counted"],
  [OTHER, "Another…"],
];

/** @param {() => unknown} onChange */
export function encodingChoice(onChange) {
  const list = select(ENCODINGS, "", { "data-option": "encoding" });
  const typed = textInput({ placeholder: "koi8-r" });
  const other = field("Its name", typed);
  other.hidden = true;
  function onchange() {
    other.hidden = list.value !== OTHER;
    onChange();
  }
  const hint = "How the file stores its letters. Try others until they look right.";
  return {
    node: h(
      "details",
      h("summary", "Do letters in the notes look garbled? Mend that here"),
      h("div.parameters", { onchange }, field("Encoding", list, hint), other),
    ),
    read: () => (list.value === OTHER ? typed.value.trim() : list.value) || undefined,
  };
}

// The documents' texts, which embedded_texts.py encodes.

const PREVIEW_LENGTH = 200;

function decodeBase64(encoded) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(encoded);
  const binary = atob(encoded);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

async function loadTexts() {
  const element = getElement("texts");
  const compressed = new Response(decodeBase64(element.textContent)).body;
  const stream = compressed.pipeThrough(new DecompressionStream("deflate"));
  const [excerpts, texts] = await new Response(stream).json();
  updateState({ texts: { excerpts, whole: texts.map((text, row) => text ?? excerpts[row]) } });
}

const getText = (row) => state.texts?.whole[row] ?? "";
const getExcerpt = (row) => state.texts?.excerpts[row] ?? "";

function getPreview(row) {
  const excerpt = getExcerpt(row);
  if (excerpt.length <= PREVIEW_LENGTH) return excerpt;
  return `${sliceText(excerpt, 0, PREVIEW_LENGTH)}…`;
}

// Slices without leaving half of a surrogate pair at either end.
const sliceText = (text, start, end) => text.slice(start, end).replace(/^\p{Cs}|\p{Cs}$/gu, "");

// Describes the texts that the page holds only in part; "" if there are none.
function describeSearchLimit() {
  const fullLengths = Object.values(data.truncatedRows);
  if (!fullLengths.length) return "";
  const subject = formatCount(fullLengths.length, "long text");
  return fullLengths.includes(null)
    ? `Search sees only an excerpt of ${subject}.`
    : `Because of the size limit, search sees only the start of ${subject}.`;
}

function describeTruncation(row) {
  const fullLength = data.truncatedRows[row];
  if (fullLength === undefined) return "";
  return fullLength === null
    ? "This is an excerpt. Run textnature analyze again for the whole text."
    : `The size limit cut this text, which has ${formatCount(fullLength, "character")}.`;
}

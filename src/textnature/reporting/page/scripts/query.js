// Parsing a query into terms, and finding their hits. Matching ignores case.

// These scripts do not separate words by spaces, so a phrase may start at any character.
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const WORD_CHARACTER = /[\p{L}\p{N}\p{M}]/u;

function createTerm(text, isPhrase) {
  const source = text
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/['‘’]/g, "['‘’]")
    .replace(/[iİ]/gi, "[iİ]")
    .replace(/\s+/g, "\\s+");
  // Without the u flag, which slows case-insensitive scans.
  return { text, isPhrase, pattern: new RegExp(source, "gi") };
}

// A quoted part is a phrase, also while its closing quote is still to be typed.
function parseQuery(query) {
  const parts = query
    .normalize()
    .replace(/[“”„«»]/g, '"')
    .split('"');
  return parts.flatMap((part, index) => {
    const isPhrase = index % 2 === 1;
    const texts = isPhrase ? [part.trim()] : part.split(/\s+/);
    return texts.filter(Boolean).map((text) => createTerm(text, isPhrase));
  });
}

function isInsideWord(text, offset) {
  const isSpacedLetter = (character = " ") =>
    WORD_CHARACTER.test(character) && !UNSPACED.test(character);
  return isSpacedLetter(text[offset - 1]) && isSpacedLetter(text[offset]);
}

// Returns the first hit from `offset` as [start, end], or null. A phrase matches whole words only.
function findHit(text, { pattern, isPhrase }, offset = 0) {
  pattern.lastIndex = offset;
  for (let match; (match = pattern.exec(text));) {
    const end = pattern.lastIndex;
    if (!isPhrase || !(isInsideWord(text, match.index) || isInsideWord(text, end)))
      return [match.index, end];
    pattern.lastIndex = match.index + 1;
  }
  return null;
}

const hasAllTerms = (text, terms) => terms.every((term) => findHit(text, term));

// Returns the hits of all terms in order, with overlapping ones joined.
function findAllHits(text, terms) {
  const hits = [];
  for (const term of terms) {
    for (let hit = findHit(text, term); hit; hit = findHit(text, term, hit[1])) hits.push(hit);
  }
  const joined = [];
  for (const hit of hits.sort((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && hit[0] < last[1]) last[1] = Math.max(last[1], hit[1]);
    else joined.push(hit);
  }
  return joined;
}

// Returns the text from `start` to `end` as strings and a <mark> for each of `hits`.
function markHits(text, hits, start = 0, end = text.length) {
  const parts = [];
  let offset = start;
  for (const [hitStart, hitEnd] of hits) {
    parts.push(text.slice(offset, hitStart), createHtml("mark", {}, text.slice(hitStart, hitEnd)));
    offset = hitEnd;
  }
  return [...parts, text.slice(offset, end)];
}

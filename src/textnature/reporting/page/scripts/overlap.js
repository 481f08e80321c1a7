// Highlighting of the word n-grams and rare words that two excerpts share.

const NGRAM_SIZE = 3;
const SAMPLED_EXCERPTS = 300;
// A word is not highlighted if its document frequency far exceeds the mean cluster size.
const MAX_DOCUMENT_FREQUENCY = Math.min(0.35, Math.max(0.04, 1.5 / data.levels.cluster.length));

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

function tokenize(text) {
  return [...segmenter.segment(text)]
    .filter((part) => part.isWordLike)
    .map(({ segment, index }) => ({
      term: segment.toLowerCase(),
      start: index,
      end: index + segment.length,
    }));
}

let commonTerms = null;

function findCommonTerms() {
  const step = Math.ceil(allRows.length / SAMPLED_EXCERPTS);
  const sample = allRows.filter((row) => row % step === 0).map(getExcerpt);
  const documentCounts = new Map();
  for (const text of sample) {
    for (const term of new Set(tokenize(text).map((word) => word.term))) {
      documentCounts.set(term, (documentCounts.get(term) ?? 0) + 1);
    }
  }
  const maxCount = Math.max(2, sample.length * MAX_DOCUMENT_FREQUENCY);
  return new Set([...documentCounts.keys()].filter((term) => documentCounts.get(term) > maxCount));
}

// Returns `text` as strings and <mark> elements.
function markShared(text, other) {
  commonTerms ??= findCommonTerms();
  const getNgram = (words, index) =>
    words
      .slice(index, index + NGRAM_SIZE)
      .map((word) => word.term)
      .join(" ");
  const words = tokenize(text);
  const otherWords = tokenize(other);
  const otherTerms = new Set(otherWords.map((word) => word.term));
  const otherNgrams = new Set(otherWords.map((_, index) => getNgram(otherWords, index)));
  const isShared = words.map(({ term }) => otherTerms.has(term) && !commonTerms.has(term));
  for (let index = 0; index + NGRAM_SIZE <= words.length; index++) {
    if (otherNgrams.has(getNgram(words, index))) isShared.fill(true, index, index + NGRAM_SIZE);
  }

  const parts = [];
  let offset = 0;
  let start = 0;
  words.forEach((word, index) => {
    if (isShared[index] && !isShared[index - 1]) start = word.start;
    if (isShared[index] && !isShared[index + 1]) {
      parts.push(text.slice(offset, start), createHtml("mark", {}, text.slice(start, word.end)));
      offset = word.end;
    }
  });
  return [...parts, text.slice(offset)];
}

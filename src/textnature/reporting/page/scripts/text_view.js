// A whole text with its hits marked. A novel is split into blocks, which are laid out and marked
// only when they are about to be seen.

const BLOCK_LENGTH = 30_000;

// Joins the lines of a text that was wrapped at a fixed column. Offsets are unchanged.
function unwrapLines(text) {
  const lines = text
    .slice(0, BLOCK_LENGTH)
    .split("\n")
    .filter((line) => line.trim());
  const fullCount = lines.filter((line) => line.length >= 55 && line.length <= 80).length;
  if (lines.length < 8 || fullCount < 0.65 * lines.length) return text;
  return text.replace(/\n(?=\S)(?<=[^\n]{50}\n)/g, " ");
}

// Returns blocks that end at a line break where possible, and never inside a hit.
function splitBlocks(text, hits) {
  const blocks = [];
  let hitIndex = 0;
  for (let start = 0; start < text.length;) {
    const tail = text.slice(start + BLOCK_LENGTH, start + 2 * BLOCK_LENGTH);
    const breakOffset = tail.includes("\n") ? tail.indexOf("\n") : tail.search(/[\s。]/);
    let end = Math.min(text.length, start + BLOCK_LENGTH + breakOffset + 1);
    const firstHit = hitIndex;
    while (hits[hitIndex]?.[0] < end) end = Math.max(end, hits[hitIndex++][1]);
    blocks.push({ start, end, firstHit, endHit: hitIndex });
    start = end;
  }
  return blocks;
}

function createTextView(row, scroller) {
  const text = unwrapLines(getText(row));
  const hits = findAllHits(text, state.terms);
  const blocks = splitBlocks(text, hits);
  const elements = blocks.map(({ start, end }) => createHtml("div", {}, text.slice(start, end)));
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { isIntersecting, target } of entries) {
        if (isIntersecting) markBlock(elements.indexOf(target));
      }
    },
    { root: scroller, rootMargin: "100% 0px" },
  );
  for (const element of elements) observer.observe(element);

  function markBlock(index) {
    const { start, end, firstHit, endHit } = blocks[index];
    if (elements[index].classList.contains("marked")) return;
    elements[index].classList.add("marked");
    setChildren(elements[index], markHits(text, hits.slice(firstHit, endHit), start, end));
  }

  function showHit(hitIndex) {
    const index = blocks.findIndex((block) => hitIndex < block.endHit);
    markBlock(index);
    scroller.querySelector("mark.current")?.classList.remove("current");
    const mark = elements[index].children[hitIndex - blocks[index].firstHit];
    mark.classList.add("current");
    const offset = mark.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    const height = scroller.clientHeight;
    if (offset < 0.1 * height || offset > 0.8 * height) scroller.scrollTop += offset - 0.4 * height;
  }

  if (blocks.length) markBlock(0);
  const element = createHtml("div", { class: "text", dir: "auto" }, elements);
  return { element, hitCount: hits.length, showHit, dispose: () => observer.disconnect() };
}

// The reader: a document's text, its hits, and its nearest neighbors.

// Above this length, the neighbors get a shortcut at the top.
const LONG_TEXT_LENGTH = 1500;

function createMetadata(row) {
  const cluster = getCluster(row);
  const prediction = data.predictions.find((entry) => entry.row === row);
  const theme = data.themeLevel === "coarser" && getEntry("coarser", row);
  const period = periods[documents.period[row]];
  const lines = [
    theme && !theme.onlyChild && [getLevelNoun("coarser"), theme.name],
    ["Group", createEntryName(cluster)],
    cluster !== UNASSIGNED && ["Confidence", documents.confidence[row].toFixed(2)],
    ["Label", getEntry("label", row)?.name],
    prediction && [data.hasCategories ? "Category" : "Predicted", prediction.label ?? data.noLabel],
    period && [timeline.unit, formatPeriod(period.start)],
    [data.facetColumn, getEntry("facet", row)?.name],
  ];
  const createEntry = ([term, value]) => [createHtml("dt", {}, term), createHtml("dd", {}, value)];
  return createHtml("dl", {}, lines.filter((line) => line?.[1]).map(createEntry));
}

function createNeighbor(row, other) {
  const comparison = createHtml("div");
  const createExcerpt = (first, second) =>
    createHtml(
      "p",
      { class: "excerpt", dir: "auto", tabindex: 0 },
      markShared(getExcerpt(first), getExcerpt(second)),
    );
  const showComparison = () =>
    setChildren(
      comparison,
      createExcerpt(other, row),
      createHtml("p", { class: "aside" }, "The open document:"),
      createExcerpt(row, other),
    );
  return createHtml(
    "details",
    { name: "neighbour", ontoggle: () => data.hasTexts && showComparison() },
    createHtml("summary", {}, createDocumentName(other)),
    createHtml("button", { class: "link", "data-row": other }, "Go to this document"),
    comparison,
  );
}

function initReader() {
  const [finder, reader, body] = ["finder", "reader", "reader-body"].map(getElement);
  let opener = null;
  let textView = null;
  let hitIndex = 0;
  let isStepping = false;

  function renderDocument(row) {
    textView?.dispose();
    textView = createTextView(row, body);
    const neighborsTitle = createHtml("h4", { tabindex: -1 }, "Nearest neighbours");
    const shortcut = { class: "link shortcut", onclick: () => neighborsTitle.focus() };
    const truncation = data.hasTexts && describeTruncation(row);
    setChildren(
      body,
      createHtml("h3", { tabindex: -1 }, createBdi(documents.id[row])),
      createMetadata(row),
      getText(row).length > LONG_TEXT_LENGTH &&
        createHtml("button", shortcut, "Nearest neighbours ↓"),
      truncation ? createHtml("p", { class: "advice" }, truncation) : null,
      data.hasTexts && textView.element,
      neighborsTitle,
      data.hasTexts && createHtml("p", { class: "aside" }, "Open one to mark what the two share."),
      documents.neighbors[row].map((other) => createNeighbor(row, other)),
    );
    body.scrollTop = 0;
    getElement("hit-controls").hidden = textView.hitCount === 0;
    if (textView.hitCount) showHit(0);
  }

  function showHit(index) {
    hitIndex = index;
    textView.showHit(index);
    const position = getListedRows().indexOf(state.selected) + 1;
    const matchCount = formatNumber(getListedRows().length);
    getElement("hit-position").textContent =
      `Hit ${formatNumber(index + 1)} of ${formatNumber(textView.hitCount)}` +
      (position ? ` · text ${formatNumber(position)} of ${matchCount}` : "");
  }

  // Moves by `step`, 1 or -1, continuing into the adjacent match.
  function stepHit(step) {
    const rows = getListedRows();
    const index = hitIndex + step;
    if (index >= 0 && index < textView.hitCount) return showHit(index);
    if (!rows.length) return showHit((index + textView.hitCount) % textView.hitCount);
    isStepping = true;
    updateState({ selected: rows.at((rows.indexOf(state.selected) + step) % rows.length) });
    isStepping = false;
    if (step < 0) showHit(textView.hitCount - 1);
  }

  function closeReader() {
    const row = state.selected;
    updateState({ selected: null });
    const listItem = getElement("matches").querySelector(`[data-row="${row}"]`);
    const isFromElsewhere = opener?.isConnected && !getElement("explorer").contains(opener);
    (isFromElsewhere ? opener : (listItem ?? getElement("query"))).focus();
  }

  function setWidened(isWide) {
    getElement("explorer").classList.toggle("wide", isWide);
    getElement("widen-reader").textContent = isWide ? "Narrow" : "Widen";
  }

  getElement("close-reader").addEventListener("click", closeReader);
  getElement("previous-hit").addEventListener("click", () => stepHit(-1));
  getElement("next-hit").addEventListener("click", () => stepHit(1));
  getElement("widen-reader").addEventListener("click", () => {
    setWidened(!getElement("explorer").classList.contains("wide"));
    if (textView.hitCount) showHit(hitIndex);
  });
  reader.addEventListener("keydown", (event) => event.key === "Escape" && closeReader());
  observeState(["selected"], () => {
    const isOpen = state.selected !== null;
    const focused = document.activeElement;
    if (isOpen && !reader.contains(focused))
      opener = focused.matches("[data-row]") ? focused : null;
    finder.hidden = isOpen;
    reader.hidden = !isOpen;
    if (!isOpen) return setWidened(false);
    renderDocument(state.selected);
    if (isStepping) return;
    const target = textView.hitCount ? getElement("next-hit") : body.querySelector("h3");
    target.focus({ preventScroll: true });
    reader.scrollIntoView({ block: "nearest" });
  });
  observeState(
    ["partitions", "texts"],
    () => state.selected !== null && renderDocument(state.selected),
  );
}

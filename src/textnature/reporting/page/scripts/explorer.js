// The figure of all documents. A view implements `draw()`, `createFigure(width, height)`,
// `zoomBy(factor)`, `resetZoom()` and `revealTarget()`.

const VIEWS = {
  tree: { create: createTree, title: "Tree of the documents" },
  map: { create: createMap, title: "Map of the documents" },
  heatmap: { create: createHeatmap, title: "Distances between the documents" },
};
// In CSS pixels, within the margins of A4 or Letter.
const PRINT_WIDTH = 680;
const PRINT_HEIGHTS = { tree: Math.min(860, 40 + 20 * allRows.length), map: 560, heatmap: 640 };
const MIN_PRINTED_ROW_HEIGHT = 9;

function listColorings() {
  const colorings = LEVELS.map((level) => [level, getLevelNoun(level)]);
  if (data.labels.length) colorings.push(["label", "label"]);
  if (data.facetValues.length) colorings.push(["facet", data.facetColumn]);
  return new Map(colorings);
}

function initExplorer() {
  const stage = getElement("stage");
  const colorings = listColorings();
  const views = {};
  const getView = (name) => (views[name] ??= VIEWS[name].create(getElement(name)));
  let activeName = null;

  function redraw() {
    if (stage.clientWidth > 100) getView(activeName).draw();
  }

  function showView(name) {
    activeName = name;
    for (const tab of document.querySelectorAll("[data-view]")) {
      const tabName = tab.dataset.view;
      tab.setAttribute("aria-pressed", tabName === name);
      getElement(tabName).hidden = getElement(`${tabName}-caption`).hidden = tabName !== name;
    }
    redraw();
    getView(name).revealTarget();
  }

  function describeFigure(name, content) {
    const keyEntries = listEntries(state.colorBy);
    if (state.partitions[state.colorBy].indices.includes(-1)) {
      keyEntries.push({ name: "none", ownColor: NEUTRAL_COLOR });
    }
    const caption = getElement(`${name}-caption`).firstElementChild.textContent;
    const filterNote = state.matches ? ` Highlighted: ${getElement("count").textContent}.` : "";
    const keyTitle = `Colour by ${colorings.get(state.colorBy)}`;
    return {
      name,
      title: VIEWS[name].title,
      caption: caption + filterNote,
      content,
      keyTitle,
      keyEntries,
    };
  }

  // The screen's figure is laid out for its pane, so printing gets its own.
  function createPrintedFigure(name) {
    const view = getView(name);
    const content = view.createFigure(PRINT_WIDTH, PRINT_HEIGHTS[name], 1, MIN_PRINTED_ROW_HEIGHT);
    // The tree names its colors beside the leaves, and needs the height.
    return composeFigure({
      ...describeFigure(name, content),
      ...(name === "tree" && { keyEntries: [] }),
    });
  }

  const select = getElement("colour-by");
  setChildren(
    select,
    [...colorings].map(([kind, noun]) => createOption(kind, `Colour by ${noun}`)),
  );
  select.value = state.colorBy;
  select.hidden = colorings.size < 2;
  select.addEventListener("change", () => updateState({ colorBy: select.value }));
  getElement("reset-zoom").addEventListener("click", () => getView(activeName).resetZoom());
  figureExports.set("view", () => {
    const width = Math.max(PRINT_WIDTH, stage.clientWidth);
    const height = activeName === "heatmap" ? width : stage.clientHeight;
    return describeFigure(activeName, getView(activeName).createFigure(width, height));
  });

  showView(tree ? "tree" : "map");
  observeState(["matches", "selected", "colorBy"], (changes) => {
    redraw();
    if (!("colorBy" in changes)) getView(activeName).revealTarget();
  });
  observeState(["isPrinting"], () => {
    const names = state.isPrinting ? new Set([tree ? "tree" : "map", activeName, "map"]) : [];
    setChildren(getElement("printed-figures"), [...names].map(createPrintedFigure));
  });
  new ResizeObserver(redraw).observe(stage);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  return { showView, zoomBy: (factor) => getView(activeName).zoomBy(factor) };
}

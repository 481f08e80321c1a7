// Startup and event wiring.

initThemes();
initBreakdowns();
initClusterTable();
initLabelTables();
initConfusion();
initAppendixTables();
initReader();
const openEditor = initEditor();
const showEntry = initSearch();
const explorer = initExplorer();

// Click handlers, keyed by the data attribute of the target.
const CLICK_HANDLERS = {
  view: explorer.showView,
  zoom: (factor) => explorer.zoomBy(Number(factor)),
  row: (row) => updateState({ selected: Number(row) }),
  filter: showEntry,
  edit: openEditor,
  "save-figure": saveFigure,
  "save-table": (id) => saveRows(id, tableExports.get(id)()),
};

document.addEventListener("click", ({ target }) => {
  for (const [name, handler] of Object.entries(CLICK_HANDLERS)) {
    const element = target.closest(`[data-${name}]`);
    if (element) handler(element.getAttribute(`data-${name}`), element);
  }
});
addEventListener("beforeprint", () => updateState({ isPrinting: true }));
addEventListener("afterprint", () => updateState({ isPrinting: false }));
loadTexts();

// The embedded data and the UI state.
// A document is identified by its row: its index in each column of `documents`.

const data = JSON.parse(getElement("data").textContent);
const { documents, tree, distances, timeline } = data;
const allRows = [...documents.id.keys()];

const state = {
  // The rows that match the query and the filters; null if none is set.
  matches: null,
  // The patterns to highlight in texts.
  terms: [],
  selected: null,
  colorBy: data.themeLevel,
  // Renames and merges, oldest first, and the partitions that result from them.
  edits: [],
  partitions: null,
  // Null until they are decoded.
  texts: null,
  isPrinting: false,
};
const observers = [];

// Calls `callback(changes)` after an update of any of `keys`.
function observeState(keys, callback) {
  observers.push((changes) => keys.some((key) => key in changes) && callback(changes));
}

// Calls `render` now, and after an update of any of `keys`.
function bindRenderer(keys, render) {
  observeState(keys, () => preserveFocus(render));
  render();
}

function updateState(changes) {
  Object.assign(state, changes);
  for (const observer of observers) observer(changes);
}

// Returns a predicate for the rows that are drawn at full opacity.
function createMatcher() {
  const matches = state.matches && new Set(state.matches);
  return (row) => !matches || matches.has(row);
}

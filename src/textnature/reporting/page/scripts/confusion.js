// The contingency table of clusters and labels.

// So that the table fits a printed page.
const MAX_CONFUSION_SIZE = 30;

// Returns the labels most frequent in `clusters`, sorted so that agreement forms a diagonal.
function selectConfusionColumns(clusterCounts) {
  return listEntries("label")
    .map((label) => {
      const counts = clusterCounts.map((row) => row.get(label.index) ?? 0);
      return { label, counts, total: computeSum(counts), peak: counts.indexOf(findMax(counts)) };
    })
    .sort((a, b) => b.total - a.total)
    .slice(0, MAX_CONFUSION_SIZE)
    .sort((a, b) => a.peak - b.peak);
}

function renderConfusion() {
  const allClusters = listClusters("cluster");
  const clusters = allClusters.slice(0, MAX_CONFUSION_SIZE);
  const clusterCounts = clusters.map((cluster) => countIndices(cluster.rows, "label"));
  const columns = selectConfusionColumns(clusterCounts);
  const createTotal = (count) => createHtml("td", { class: "total" }, formatNumber(count));
  const createHeader = (name) => createHtml("th", { scope: "col", title: name }, createBdi(name));

  function createRow(cluster, index) {
    const total = computeSum([...clusterCounts[index].values()]);
    const createCell = ({ counts }) => {
      const share = counts[index] / (total || 1);
      const style = `--share:${Math.round(100 * share)}%`;
      const contrast = share > 0.6 ? "strong" : share ? "" : "zero";
      return createHtml("td", { class: contrast, style }, formatNumber(counts[index]));
    };
    const header = createHtml(
      "th",
      { scope: "row", title: cluster.name },
      createEntryName(cluster),
    );
    return createHtml("tr", {}, header, createTotal(total), columns.map(createCell));
  }

  const head = [
    createHtml("td"),
    createHeader("All labels"),
    columns.map(({ label }) => createHeader(label.name)),
  ];
  const totals = [
    createHtml("th", { scope: "row" }, "All groups"),
    createTotal(documents.label.filter((index) => index >= 0).length),
    columns.map(({ label }) => createTotal(label.rows.length)),
  ];
  const table = createHtml(
    "table",
    { class: columns.length > 16 ? "dense" : "" },
    createHtml("thead", {}, createHtml("tr", {}, head)),
    createHtml("tbody", {}, clusters.map(createRow), createHtml("tr", {}, totals)),
  );
  setChildren(
    getElement("confusion"),
    createHtml("div", { class: "scrolling", tabindex: 0 }, table),
  );
  const isPartial = clusters.length < allClusters.length || columns.length < data.labels.length;
  getElement("confusion-note").textContent = isPartial
    ? `Shown are the ${clusters.length} largest groups and their ${columns.length} commonest labels. The totals and the CSV cover them all.`
    : "";
  getElement("agreement-note").hidden = state.edits.every(
    ({ source, target }) => source === target,
  );
}

function tabulateConfusion() {
  const records = listClusters("cluster").map((cluster) => ({
    cluster,
    counts: countIndices(cluster.rows, "label"),
  }));
  const labelColumns = listEntries("label").map(({ name, index }) => ({
    key: name,
    get: ({ counts }) => counts.get(index) ?? 0,
  }));
  return tabulateRecords(records, [
    ...createClusterColumns(({ cluster }) => cluster),
    ...labelColumns,
  ]);
}

function initConfusion() {
  if (!getElement("confusion")) return;
  tableExports.set("confusion", tabulateConfusion);
  bindRenderer(["partitions"], renderConfusion);
}

// Partitions of the documents: by each level of clusters, by label and by facet.
// A partition has `entries`, and each row's index into them, or -1, in `indices`.

const LEVELS = Object.keys(data.levels);
const NEUTRAL_COLOR = "var(--muted)";
const UNASSIGNED = {
  key: "cluster:-1",
  kind: "cluster",
  index: -1,
  name: "Unassigned",
  color: NEUTRAL_COLOR,
  rows: allRows.filter((row) => documents.cluster[row] < 0),
  keywords: [],
  children: [],
};

function createPartition(kind, descriptions, indices) {
  const entries = descriptions.map((description, index) => ({
    ...description,
    kind,
    index,
    key: `${kind}:${index}`,
    // `color` may be replaced by that of the entry's theme.
    ownColor: description.color,
    rows: [],
    children: [],
  }));
  indices.forEach((index, row) => entries[index]?.rows.push(row));
  return { entries, indices };
}

// Returns a map from each index to its count among `rows`, ignoring -1.
function countValues(rows, indices) {
  const counts = new Map();
  for (const row of rows) {
    if (indices[row] >= 0) counts.set(indices[row], (counts.get(indices[row]) ?? 0) + 1);
  }
  return counts;
}

// Returns the entry of `partition` that has most of `rows`, and its share of those with an entry.
function findMajority(rows, { entries, indices }) {
  const counts = [...countValues(rows, indices)].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  if (!counts.length) return {};
  const [index, count] = counts[0];
  return { entry: entries[index], share: count / computeSum(counts.map((pair) => pair[1])) };
}

// Returns each original cluster's name, and the index of the cluster that now holds its rows.
function resolveEdits(edits) {
  const names = data.levels.cluster.map((cluster) => cluster.name);
  let targets = [...names.keys()];
  for (const { source, target, name } of edits) {
    targets = targets.map((index) => (index === source ? target : index));
    names[target] = name;
  }
  return { names, targets };
}

function buildPartitions(edits) {
  const { names, targets } = resolveEdits(edits);
  const descriptions = data.levels.cluster.map((entry, index) => ({
    ...entry,
    name: names[index],
  }));
  const indices = documents.cluster.map((index) => targets[index] ?? -1);
  const partitions = {
    cluster: createPartition("cluster", descriptions, indices),
    label: createPartition("label", data.labels, documents.label),
    facet: createPartition("facet", data.facetValues, documents.facet),
  };
  const movedRows = allRows.filter((row) => indices[row] !== documents.cluster[row]);
  // The tests of trend and stability do not apply to a cluster with other members.
  for (const row of movedRows) {
    Object.assign(partitions.cluster.entries[indices[row]], { direction: null, stability: null });
  }
  if (data.levels.finer) {
    partitions.finer = createPartition("finer", data.levels.finer, documents.finer);
    linkLevels(partitions.cluster, partitions.finer, true);
  }
  if (data.levels.coarser) {
    partitions.coarser = buildCoarserPartition(indices, movedRows);
    linkLevels(partitions.coarser, partitions.cluster, data.themeLevel === "coarser");
    for (const entry of partitions.coarser.entries) {
      const [child] = entry.children;
      if (entry.children.length === 1 && child.rows.length === entry.rows.length) {
        Object.assign(entry, { name: child.name, onlyChild: child });
      }
    }
  }
  return partitions;
}

// Merged rows move to the coarser cluster of the cluster that took them.
function buildCoarserPartition(clusterIndices, movedRows) {
  const parentIndices = [];
  documents.cluster.forEach((index, row) => (parentIndices[index] ??= documents.coarser[row]));
  const indices = [...documents.coarser];
  for (const row of movedRows) indices[row] = parentIndices[clusterIndices[row]];
  const partition = createPartition("coarser", data.levels.coarser, indices);
  for (const row of movedRows.filter((row) => indices[row] !== documents.coarser[row])) {
    for (const index of [indices[row], documents.coarser[row]].filter((index) => index >= 0)) {
      Object.assign(partition.entries[index], { direction: null, stability: null });
    }
  }
  return partition;
}

function linkLevels(parents, children, inheritsColor) {
  const setColor = (entry, color) => {
    entry.color = color;
    for (const child of entry.children) setColor(child, color);
  };
  for (const child of sortBySize(children.entries)) {
    child.parent = findMajority(child.rows, parents).entry;
    child.parent?.children.push(child);
    if (child.parent && inheritsColor) setColor(child, child.parent.color);
  }
}

// Returns the entries that have documents, largest first.
const sortBySize = (entries) =>
  entries.filter((entry) => entry.rows.length).sort((a, b) => b.rows.length - a.rows.length);
// Facet values keep their order, since the last one may stand for all the rare ones.
const listEntries = (kind) =>
  kind === "facet"
    ? state.partitions.facet.entries.filter((entry) => entry.rows.length)
    : sortBySize(state.partitions[kind].entries);
const getEntry = (kind, row) => state.partitions[kind].entries[state.partitions[kind].indices[row]];
const getCluster = (row) => getEntry("cluster", row) ?? UNASSIGNED;
const getColor = (row) => getEntry(state.colorBy, row)?.ownColor ?? NEUTRAL_COLOR;
const countIndices = (rows, kind) => countValues(rows, state.partitions[kind].indices);

// The clusters of `level`, followed by the unassigned documents if there are any.
const listClusters = (level) => [...listEntries(level), ...sortBySize([UNASSIGNED])];

function findEntry(key) {
  const [kind, index] = key.split(":");
  return key === UNASSIGNED.key ? UNASSIGNED : state.partitions[kind]?.entries[index];
}

const getShare = (entry) => entry.rows.length / allRows.length;
const getLevelName = (level) => (level === "cluster" ? "main" : level);

function getLevelNoun(level) {
  if (level === data.themeLevel && data.by === "topic") return "theme";
  return level === "cluster" ? "group" : `${level} group`;
}

const createEntryName = (entry) =>
  createHtml("span", { class: "name" }, createSwatch(entry.color), createBdi(entry.name));

// A button that lists the documents of `entry`.
const createFilterButton = (entry, ...children) =>
  createHtml("button", { class: "filter", "data-filter": entry.key }, children);

const createDocumentName = (row) =>
  createEntryName({ color: getColor(row), name: documents.id[row] });

const createDocumentLink = (row) =>
  createHtml(
    "button",
    { class: "link", "data-row": row, title: documents.id[row] },
    createBdi(documents.id[row]),
  );

state.partitions = buildPartitions(state.edits);

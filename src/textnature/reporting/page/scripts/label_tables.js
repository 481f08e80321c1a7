// The tables of labels: totals, predictions, confused pairs and probable errors.

const createLabelButton = (label) => createFilterButton(label, createBdi(label.name));

function createLabelTotals() {
  const accuracies = new Map(Object.entries(data.accuracyByLabel));
  const labeledCount = documents.label.filter((index) => index >= 0).length;
  const getRecords = () =>
    listEntries("label").map((label) => {
      const { entry } = findMajority(label.rows, state.partitions.cluster);
      const count = label.rows.filter((row) => getCluster(row) === entry).length;
      return {
        label,
        cluster: entry,
        share: entry && count / label.rows.length,
        ...accuracies.get(label.name),
      };
    });
  const columns = [
    {
      title: "Label",
      key: "label",
      get: ({ label }) => label.name,
      format: (_, { label }) => createLabelButton(label),
    },
    {
      ...COUNT_COLUMN,
      title: "Documents",
      key: "documents",
      get: ({ label }) => label.rows.length,
    },
    {
      ...PERCENT_COLUMN,
      title: "Share",
      key: "share",
      get: ({ label }) => label.rows.length / labeledCount,
    },
    accuracies.size > 0 && {
      ...COUNT_COLUMN,
      title: "Tested",
      key: "tested",
      get: (record) => record.tested,
    },
    accuracies.size > 0 && {
      ...PERCENT_COLUMN,
      title: "Held-out accuracy",
      key: "accuracy",
      get: (record) => record.accuracy,
    },
    ...createClusterColumns((record) => record.cluster),
    { title: "Main group", get: (record) => record.cluster, format: createEntryName },
    {
      ...PERCENT_COLUMN,
      title: "In that group",
      key: "share_in_cluster",
      get: (record) => record.share,
    },
  ];
  createTable("label-totals", { columns, getRecords, pageSize: 20 });
}

function createPredictions() {
  const describeRejection = (nearest) =>
    createHtml(
      "span",
      { class: "soft" },
      data.noLabel,
      nearest && [" (nearest: ", createBdi(nearest), ")"],
    );
  const columns = [
    DOCUMENT_COLUMN,
    { key: "predicted_label", get: ({ label }) => label },
    { key: "nearest_label", get: ({ nearest }) => nearest },
    {
      title: "Predicted label",
      get: (prediction) => prediction,
      format: ({ label, nearest }) =>
        label ? createHtml("strong", {}, createBdi(label)) : describeRejection(nearest),
    },
    data.predictions.some(({ probability }) => probability !== null) && {
      ...DECIMAL_COLUMN,
      title: "Probability",
      key: "probability",
      get: ({ probability }) => probability,
    },
    { ...DECIMAL_COLUMN, title: "Margin", key: "margin", get: ({ margin }) => margin },
    ...createClusterColumns(({ row }) => getCluster(row)),
    ...TEXT_COLUMNS,
  ];
  // Themes follow this table, and should start on the first screen.
  const pageSize = data.by === "topic" ? 5 : 15;
  createTable("predictions", { columns, getRecords: () => data.predictions, pageSize });
}

function createConfusedPairs() {
  const getLabel = (pair, side) => state.partitions.label.entries[pair.labels[side]];
  const createLabelColumn = (title, key, side) => ({
    title,
    key,
    get: (pair) => getLabel(pair, side).name,
    format: (_, pair) => createLabelButton(getLabel(pair, side)),
  });
  const getRate = (pair) =>
    computeSum(pair.counts) / (getLabel(pair, 0).rows.length + getLabel(pair, 1).rows.length);
  const columns = [
    createLabelColumn("Label", "label", 0),
    createLabelColumn("Taken for", "taken_for", 1),
    { ...COUNT_COLUMN, title: "Documents", key: "documents", get: ({ counts }) => counts[0] },
    {
      ...COUNT_COLUMN,
      title: "The other way",
      key: "reverse_documents",
      get: ({ counts }) => counts[1],
    },
    { ...PERCENT_COLUMN, title: "Share of both labels", key: "share", get: getRate },
  ];
  createTable("confused-pairs", { columns, getRecords: () => data.confusedPairs, pageSize: 10 });
}

function createLabelErrors() {
  const getNeighborCount = ({ row }) => documents.neighbors[row].length;
  const columns = [
    DOCUMENT_COLUMN,
    { title: "Its label", key: "label", get: ({ row }) => getEntry("label", row)?.name },
    { title: "Its neighbours' label", key: "neighbours_label", get: ({ label }) => label },
    {
      title: "Neighbours",
      key: "agreeing_neighbours",
      style: "number",
      get: ({ votes }) => votes,
      format: (votes, error) => `${votes} of ${getNeighborCount(error)}`,
    },
    { key: "neighbours", get: getNeighborCount },
    ...createClusterColumns(({ row }) => getCluster(row)),
    ...TEXT_COLUMNS,
  ];
  createTable("mislabelled", { columns, getRecords: () => data.labelErrors, pageSize: 10 });
}

function initLabelTables() {
  createLabelTotals();
  createPredictions();
  createConfusedPairs();
  createLabelErrors();
}

// The table of all clusters of one level.

function initClusterTable() {
  const getLevel = createLevelSwitch("group-table-levels", "cluster", () => render());
  const getRecords = () =>
    listClusters(getLevel()).map((cluster) => ({
      ...cluster,
      majority: findMajority(cluster.rows, state.partitions.label),
    }));
  const hasLabels = data.labels.length > 0;
  const hasStability = data.levels.cluster.some((cluster) => cluster.stability !== null);
  const createName = (_, cluster) =>
    createFilterButton(
      cluster,
      createHtml("span", { class: "cluster-number" }, cluster.number),
      createEntryName(cluster),
    );
  const columns = [
    { key: "level", get: () => getLevelName(getLevel()) },
    ...createClusterColumns((cluster) => cluster),
    { title: "Number and name", get: (cluster) => cluster.name, format: createName },
    {
      ...COUNT_COLUMN,
      title: "Documents",
      key: "documents",
      get: (cluster) => cluster.rows.length,
    },
    { ...PERCENT_COLUMN, title: "Share", key: "share", get: getShare },
    timeline && {
      title: "Trend",
      key: "direction",
      get: ({ direction }) => (direction === "steady" ? null : direction),
      format: (_, cluster) => createDirection(cluster),
    },
    hasStability && {
      ...DECIMAL_COLUMN,
      title: "Stability",
      key: "stability",
      get: (cluster) => cluster.stability,
    },
    hasLabels && {
      title: "Main label",
      key: "main_label",
      get: ({ majority }) => majority.entry?.name,
    },
    hasLabels && {
      ...PERCENT_COLUMN,
      title: "Its share",
      key: "main_label_share",
      get: ({ majority }) => majority.share,
    },
    {
      title: "Distinguishing words",
      key: "keywords",
      style: "prose",
      get: ({ keywords }) => keywords.join(", "),
    },
    {
      title: "Most typical",
      key: "most_typical",
      get: ({ typicalRow }) => documents.id[typicalRow],
      format: (_, { typicalRow }) => createDocumentLink(typicalRow),
    },
    {
      title: "Edit",
      style: "control",
      get: (cluster) => (isEditable(cluster) ? cluster : null),
      format: (cluster) => createEditButton(cluster, "table", "Edit"),
    },
  ];
  const render = createTable("group-table", { columns, getRecords, pageSize: 25 });
}

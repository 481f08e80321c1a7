// The first screen: the largest clusters, each opening into finer ones.

const MAX_NAMED_TRENDS = 3;
const uncategorizedRows = new Set(
  data.predictions
    .filter(({ label }) => data.hasCategories && label === null)
    .map(({ row }) => row),
);

// Whether `cluster` consists of documents that fit none of the user's categories.
const isUncategorized = (cluster) =>
  cluster !== UNASSIGNED && cluster.rows.every((row) => uncategorizedRows.has(row));

function describeThemes(themes) {
  const corpusSize = formatCount(allRows.length, "document");
  if (data.structure === "none" && themes.length === 1)
    return `No distinct groups in ${corpusSize}`;
  if (data.by !== "topic") return `${formatCount(themes.length, "group")}, by ${data.by}`;
  return `${formatCount(themes.length, "theme")} in ${corpusSize}`;
}

function createLead(themes) {
  const quoteName = (cluster) => createHtml("q", {}, createBdi(cluster.name));
  const describeTrends = (direction, title) => {
    const hasDirection = (cluster) => cluster.direction === direction;
    // A trend within a theme is named if the theme as a whole does not have it.
    const moving = themes
      .flatMap((theme) =>
        hasDirection(theme) || data.themeLevel === "cluster" ? [theme] : theme.children,
      )
      .filter(hasDirection);
    const names = moving.slice(0, MAX_NAMED_TRENDS).map(quoteName);
    return (
      moving.length > 0 && [
        createHtml("strong", { class: direction }, `${title}: `),
        names.flatMap((name, index) => [index > 0 && ", ", name]),
        moving.length > names.length && ` and ${moving.length - names.length} more`,
        ". ",
      ]
    );
  };
  const isSteady = (cluster) => cluster.direction === "steady";
  return [
    themes.length > 1 && [
      "The largest is ",
      quoteName(themes[0]),
      `, with ${formatPercent(getShare(themes[0]))}. `,
    ],
    describeTrends("rising", "Rising"),
    describeTrends("falling", "Falling"),
    themes.length > 1 &&
      [...themes, ...listEntries("cluster")].every(isSteady) &&
      "No share rises or falls beyond chance. ",
    uncategorizedRows.size > 0 &&
      `Outside your categories: ${formatCount(uncategorizedRows.size, "document")}. `,
    data.structure === "weak" && "The structure is weak, so treat these as suggestions.",
  ];
}

function initThemes() {
  const openKeys = new Set();
  let maxShare = 1;

  function createQuote(cluster) {
    const quote = [cluster, ...cluster.children]
      .map((entry) => entry.quote)
      .find((entry) => entry && getEntry(cluster.kind, entry.row) === cluster);
    if (!quote) return createHtml("span", { class: "quote" });
    // Where the grouping is not by topic, the source says more than the words.
    const source =
      data.by !== "topic" && createHtml("cite", {}, createBdi(documents.id[quote.row]));
    const attributes = { class: "quote", "data-row": quote.row, title: "Read this document" };
    const text = createHtml("span", { dir: "auto" }, source, createHtml("q", {}, quote.text));
    return createHtml("button", attributes, text);
  }

  function createDetails(theme) {
    const cluster = theme.onlyChild ?? theme;
    const readButton = createFilterButton(
      theme,
      `Read ${formatCount(theme.rows.length, "document")}`,
    );
    readButton.classList.add("link");
    const words = cluster.keywords.length > 0 && createBdi(cluster.keywords.join(", "));
    const actions = createHtml(
      "p",
      { class: "theme-actions" },
      readButton,
      isEditable(cluster) && createEditButton(cluster, "themes", "Rename or merge"),
      words && createHtml("span", { class: "aside" }, "Distinguishing words: ", words),
    );
    const command = createHtml("code", {}, formatReviseCommand(["--level coarser"]));
    const hint = ["Open a group to edit it. To edit this level instead, first run ", command];
    return [
      actions,
      cluster.children.length > 1 && createList(cluster.children),
      cluster.kind === "coarser" && createHtml("p", { class: "aside level-hint" }, hint),
    ];
  }

  // `cluster.members` is set on the row that stands for the smaller clusters.
  function createItem(cluster) {
    const isOpen = openKeys.has(cluster.key);
    const share = getShare(cluster);
    const toggle = createHtml(
      "button",
      {
        class: "theme-name",
        "aria-expanded": isOpen,
        "data-focus": `themes-${cluster.key}`,
        onclick: () => {
          if (!openKeys.delete(cluster.key)) openKeys.add(cluster.key);
          preserveFocus(render);
        },
      },
      createHtml(
        "span",
        {},
        createBdi(cluster.name),
        !cluster.members && isUncategorized(cluster) && createHtml("small", {}, "not a category"),
      ),
    );
    const barStyle = `width:${100 * Math.min(1, share / maxShare)}%;background:${cluster.color}`;
    const row = createHtml(
      "div",
      { class: "theme-row" },
      toggle,
      createHtml(
        "span",
        { class: "share", title: formatCount(cluster.rows.length, "document") },
        formatPercent(share),
      ),
      createHtml("span", { class: "track" }, createHtml("span", { style: barStyle })),
      timeline &&
        createHtml("span", { class: "trend" }, createSparkline(cluster), createDirection(cluster)),
      data.hasTexts && createQuote(cluster),
    );
    const details =
      isOpen && (cluster.members ? createList(cluster.members) : createDetails(cluster));
    const style = `--theme-color:${cluster.color}`;
    return createHtml(
      "li",
      { style },
      row,
      details && createHtml("div", { class: "theme-details" }, details),
    );
  }

  const createList = (clusters) => createHtml("ol", {}, clusters.map(createItem));

  function foldSmallest(themes) {
    if (themes.length <= data.maxThemeCount) return themes;
    const members = themes.slice(data.maxThemeCount - 1);
    const remainder = {
      key: "remainder",
      name: `${formatNumber(members.length)} smaller ones`,
      color: NEUTRAL_COLOR,
      rows: members.flatMap((member) => member.rows),
      children: [],
      members,
    };
    return [...themes.slice(0, data.maxThemeCount - 1), remainder];
  }

  function render() {
    const themes = listEntries(data.themeLevel);
    const rows = [...foldSmallest(themes), ...sortBySize([UNASSIGNED])];
    maxShare = findMax(rows.map(getShare));
    const titles = [
      ["theme-name", data.by === "topic" ? "Theme" : "Group"],
      ["share", "Share"],
      ["track", ""],
      timeline && ["trend", `By ${timeline.unit}`],
      data.hasTexts && ["quote", "Typical quote"],
    ];
    const header = createHtml(
      "div",
      { class: "theme-row theme-header", "aria-hidden": true },
      titles.filter(Boolean).map(([style, title]) => createHtml("span", { class: style }, title)),
    );
    getElement("themes-headline").textContent = describeThemes(themes);
    setChildren(getElement("themes-lead"), createLead(themes));
    setChildren(getElement("themes"), header, createList(rows));
  }

  getElement("themes").classList.toggle("has-trends", Boolean(timeline));
  getElement("themes").classList.toggle("has-quotes", data.hasTexts);
  // An open cluster that was merged away hands over to the cluster that took it.
  observeState(["edits"], () => {
    const { source, target } = state.edits.at(-1) ?? {};
    if (source === target || !openKeys.delete(`cluster:${source}`)) return;
    const { key, parent } = state.partitions.cluster.entries[target];
    openKeys.add(key).add(parent?.key);
  });
  bindRenderer(["partitions"], render);
}

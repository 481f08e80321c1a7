// Grids with one chart for each cluster: over time, and by facet.

const CHART_WIDTH = 264;

// `computeShares(cluster)` returns the records of the CSV, which `column` identifies.
function createBreakdown(id, { createChart, computeShares, column, title, caption, hasDirection }) {
  const container = getElement(id);
  const grid = createHtml("ul", { class: "charts" });
  container.append(grid);
  const getLevel = createLevelSwitch(`${id}-levels`, data.themeLevel, () => render());
  const getRecords = () => listClusters(getLevel());

  function drawChart(cluster) {
    const { height, parts } = createChart(cluster, CHART_WIDTH);
    const attributes = { width: CHART_WIDTH, height, viewBox: `0 0 ${CHART_WIDTH} ${height}` };
    const style = { "font-size": 11, fill: "var(--faint)" };
    const description = { role: "img", "aria-label": `${title}: ${cluster.name}` };
    return createSvg("svg", { ...attributes, ...style, ...description }, parts);
  }

  function createItem(cluster) {
    const name = createFilterButton(cluster, createEntryName(cluster));
    name.title = cluster.name;
    const isMoving = hasDirection && cluster.direction !== "steady";
    const heading = createHtml(
      "div",
      { class: "heading" },
      name,
      isMoving && createDirection(cluster),
    );
    return createHtml("li", {}, heading, drawChart(cluster));
  }

  function createFigure() {
    const clusters = getRecords();
    const charts = clusters.map(drawChart);
    const cellWidth = CHART_WIDTH + 24;
    const cellHeight = Number(charts[0].getAttribute("height")) + 40;
    const cells = clusters.map(({ name, direction }, index) => {
      const suffix = hasDirection && direction && direction !== "steady" ? ` (${direction})` : "";
      const text = truncateText(name, CHART_WIDTH - measureText(suffix, 12, 600), 12, 600) + suffix;
      return createSvg(
        "g",
        {
          transform: `translate(${(index % 3) * cellWidth} ${Math.floor(index / 3) * cellHeight + 20})`,
        },
        createSvg("text", { y: -5, "font-size": 12, "font-weight": 600 }, text),
        charts[index],
      );
    });
    const size = { width: 3 * cellWidth, height: Math.ceil(cells.length / 3) * cellHeight };
    return { name: id, title, caption, content: createSvg("svg", size, cells) };
  }

  const pageSize = innerWidth < 560 ? 4 : 16;
  const render = bindPagedList(grid, container, { getRecords, createItem, pageSize });
  figureExports.set(id, createFigure);
  tableExports.set(id, () =>
    tabulateRecords(
      getRecords().flatMap((cluster) =>
        computeShares(cluster).map((entry) => ({ ...entry, cluster })),
      ),
      [
        { key: "level", get: () => getLevelName(getLevel()) },
        ...createClusterColumns((record) => record.cluster),
        column,
        { key: "documents", get: (record) => record.count },
        { key: "total", get: (record) => record.total },
        { key: "share", get: (record) => record.share },
      ],
    ),
  );
}

function initBreakdowns() {
  if (timeline) {
    getElement("timeline-note").textContent = describeTimeline();
    createBreakdown("shares-over-time", {
      createChart: createTimeChart,
      computeShares: computePeriodShares,
      column: { key: "period", get: (record) => record.start },
      title: "Share over time",
      caption: `Vertical axis: share of each ${timeline.unit}'s documents. Horizontal axis: ${timeline.column}. ${describeTimeline()}`,
      hasDirection: true,
    });
  }
  if (data.facetColumn !== null) {
    getElement("facet-note").textContent = describeFacet();
    createBreakdown("shares-by-facet", {
      createChart: createFacetChart,
      computeShares: computeFacetShares,
      column: { key: "facet", get: (record) => record.name },
      title: `Share by ${data.facetColumn}`,
      caption: `Bars: share of the documents of each ${data.facetColumn}. Vertical line: share of all of them together. ${describeFacet()}`,
    });
  }
}

// Charts of a cluster's share of each facet value.

const MAX_FACET_BARS = 12;
const FACET_ROW_HEIGHT = 18;

function computeFacetShares(cluster) {
  const counts = countIndices(cluster.rows, "facet");
  return listEntries("facet").map(({ name, index, rows }) => {
    const count = counts.get(index) ?? 0;
    return { name, count, total: rows.length, share: count / rows.length };
  });
}

function createFacetChart(cluster, width) {
  const allBars = computeFacetShares(cluster);
  const [count, total] = ["count", "total"].map((key) =>
    computeSum(allBars.map((bar) => bar[key])),
  );
  const overallShare = count / (total || 1);
  const bars = allBars.slice(0, MAX_FACET_BARS);
  const nameWidth = Math.min(0.42 * width, findMax(bars.map((bar) => measureText(bar.name, 11))));
  const left = nameWidth + 8;
  const maxShare = findMax(
    bars.map((bar) => bar.share),
    overallShare || 1,
  );
  const getLength = (share) => ((width - left - 40) * share) / maxShare;
  const height = FACET_ROW_HEIGHT * bars.length + 6;
  const createBar = (bar, index) => {
    const y = FACET_ROW_HEIGHT * index + 6;
    return createSvg(
      "g",
      {},
      createSvg("title", {}, describeShare(bar.name, bar)),
      createSvg("text", { y: y + 9.5, fill: "var(--soft)" }, truncateText(bar.name, nameWidth, 11)),
      createSvg("rect", {
        x: left,
        y,
        width: getLength(bar.share),
        height: 11,
        rx: 1.5,
        fill: cluster.color,
      }),
      createSvg(
        "text",
        { x: width - 2, y: y + 9.5, "text-anchor": "end" },
        formatPercent(bar.share),
      ),
    );
  };
  const x = left + getLength(overallShare);
  const overallLine = createSvg("line", {
    x1: x,
    x2: x,
    y1: 2,
    y2: height - 2,
    stroke: "var(--ink)",
  });
  return { height, parts: [bars.map(createBar), overallLine] };
}

function describeFacet() {
  const valueCount = listEntries("facet").length;
  const missingCount = documents.facet.filter((index) => index < 0).length;
  return [
    "Each chart has its own scale.",
    valueCount > MAX_FACET_BARS &&
      `Shown are the ${MAX_FACET_BARS} commonest of ${formatNumber(valueCount)} values; the CSV has them all.`,
    missingCount > 0 && `Left out for lack of a value: ${formatCount(missingCount, "document")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

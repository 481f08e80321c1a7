// Charts of a cluster's share of each period.

const DIRECTION_TEXTS = { rising: "↗ Rising", falling: "↘ Falling", steady: "No clear trend" };
const periods = timeline?.periods ?? [];
const periodSizes = countValues(allRows, documents.period);
// The share of a period with few documents is noise, so it sets no scale and joins no line.
const MIN_PERIOD_SIZE = computeMedian([...periodSizes.values()]) / 5;

function computePeriodShares(cluster) {
  const counts = countValues(cluster.rows, documents.period);
  return periods.map(({ start }, index) => {
    const total = periodSizes.get(index) ?? 0;
    const count = counts.get(index) ?? 0;
    const isSparse = !(total >= MIN_PERIOD_SIZE);
    return { index, start, count, total, isSparse, share: total ? count / total : null };
  });
}

// Formats an ISO date without a Date object, which would apply the reader's time zone.
function formatPeriod(start) {
  const [, year, month, day, hour] = start.match(/^(\d{4})-(\d\d)-(\d\d)(?:.(\d\d))?/) ?? [];
  if (!year) return start;
  const monthName = "JanFebMarAprMayJunJulAugSepOctNovDec".slice(3 * month - 3, 3 * month);
  const formats = {
    year,
    quarter: `Q${Math.ceil(month / 3)} ${year}`,
    month: `${monthName} ${year}`,
    hour: `${Number(day)} ${monthName} ${hour ?? "00"}:00`,
  };
  return formats[timeline.unit] ?? `${Number(day)} ${monthName} ${year}`;
}

// Returns the line and the area under it, with the transforms from a point to pixels.
function plotShares(points, color, { left, right, top, bottom }, maxShare) {
  const x = ({ index }) =>
    left + (right - left) * (periods.length > 1 ? index / (periods.length - 1) : 0.5);
  const y = ({ share }) => bottom - (bottom - top) * Math.min(1, share / maxShare);
  const dense = points.filter((point) => !point.isSparse);
  if (!dense.length) return { x, y, shapes: [] };
  const line = dense.map((point) => `${x(point).toFixed(1)} ${y(point).toFixed(1)}`).join("L");
  const area = `M${x(dense[0])} ${bottom}L${line}L${x(dense.at(-1))} ${bottom}Z`;
  const stroke = { stroke: color, "stroke-width": 1.6, "stroke-linejoin": "round" };
  const shapes = [
    createSvg("path", { d: area, fill: color, "fill-opacity": 0.13 }),
    createSvg("path", { d: `M${line}`, fill: "none", ...stroke }),
  ];
  return { x, y, shapes };
}

const findMaxShare = (points) =>
  findMax(
    points.map((point) => (point.isSparse ? 0 : point.share)),
    0.001,
  );

function createSparkline(cluster) {
  const points = computePeriodShares(cluster);
  const box = { left: 1, right: 71, top: 2, bottom: 23 };
  const { shapes } = plotShares(points, cluster.color, box, findMaxShare(points));
  const attributes = { class: "sparkline", viewBox: "0 0 72 24", "aria-hidden": true };
  return createSvg("svg", attributes, shapes);
}

const createDirection = ({ direction }) =>
  direction && createHtml("span", { class: `direction ${direction}` }, DIRECTION_TEXTS[direction]);

function createTimeChart(cluster, width) {
  const points = computePeriodShares(cluster);
  const box = { left: 34, right: width - 5, top: 8, bottom: 88 };
  const maxPercent = 100 * findMaxShare(points);
  const axisMax = [1, 2, 4, 6, 10, 14, 20, 30, 40, 60, 80, 100].find((tick) => tick >= maxPercent);
  const { x, y, shapes } = plotShares(points, cluster.color, box, axisMax / 100);
  const createTick = (percent) => {
    const top = y({ share: percent / 100 });
    const stroke = percent ? "var(--rule)" : "var(--muted)";
    return [
      createSvg("line", { x1: box.left, x2: box.right, y1: top, y2: top, stroke }),
      createSvg("text", { x: box.left - 5, y: top + 3.5, "text-anchor": "end" }, `${percent}%`),
    ];
  };
  const createPoint = (point) =>
    createSvg(
      "circle",
      {
        cx: x(point),
        cy: y(point),
        r: periods.length > 30 ? 1.3 : 2.3,
        fill: point.isSparse ? "var(--surface)" : cluster.color,
        stroke: cluster.color,
      },
      createSvg("title", {}, describeShare(formatPeriod(point.start), point)),
    );
  const createDate = (period, left, anchor) =>
    period &&
    createSvg("text", { x: left, y: 104, "text-anchor": anchor }, formatPeriod(period.start));
  const parts = [
    [0, axisMax / 2, axisMax].map(createTick),
    shapes,
    points.filter((point) => point.total).map(createPoint),
    createDate(periods[0], box.left, "start"),
    periods.length > 1 && createDate(periods.at(-1), box.right, "end"),
  ];
  return { height: 110, parts };
}

const describeShare = (name, { count, total, share }) =>
  `${name}: ${formatPercent(share)} (${formatNumber(count)} of ${formatNumber(total)})`;

function describeTimeline() {
  const undatedCount = allRows.length - computeSum([...periodSizes.values()]);
  const hasSparsePeriods = [...periodSizes.values()].some((size) => size < MIN_PERIOD_SIZE);
  return [
    hasSparsePeriods && `A hollow dot is a period with few documents, and may be off the scale.`,
    undatedCount > 0 && `Left out for lack of a date: ${formatCount(undatedCount, "document")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

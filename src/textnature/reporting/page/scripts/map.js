// The map: points on a canvas, with names and the selection in an SVG layer above it.

const FADED_COLOR = "var(--rule)";
const AXIS_MARGIN = 18;
const NAME_FONT_SIZE = 12.5;

// A cluster name is a keyword list, so whole keywords are dropped before one is truncated.
function shortenName(name, width) {
  const words = name.split(", ");
  while (words.length > 1 && measureText(words.join(", "), NAME_FONT_SIZE, 600) > width)
    words.pop();
  return truncateText(words.join(", "), width, NAME_FONT_SIZE, 600);
}

function createMap(pane) {
  const canvas = createHtml("canvas", {
    tabindex: 0,
    role: "img",
    "aria-label": "Map of the documents; the list beside it has the same documents",
  });
  const overlay = createSvg("svg", { "aria-hidden": true });
  const tooltip = createHtml("div", { class: "tooltip", hidden: "" });
  pane.append(canvas, overlay, tooltip);
  const viewport = createViewport(canvas, {
    onChange: scheduleDraw,
    onHover: showTooltip,
    onSelect: selectNearest,
  });
  canvas.addEventListener("pointerleave", () => (tooltip.hidden = true));
  let frameRequest = 0;

  function scheduleDraw() {
    tooltip.hidden = true;
    cancelAnimationFrame(frameRequest);
    frameRequest = requestAnimationFrame(draw);
  }

  // Calls `paint(x, y, radius, color)` for each point in view, faded ones first.
  function forEachPoint({ width, height, zoom, x, y }, paint) {
    // The radius decreases with the point density.
    const getRadius = (count) => Math.min(6.5, Math.sqrt(width * zoom) / count ** 0.3);
    const paintLayer = (rows, color) => {
      const radius = getRadius(rows.length);
      for (const row of rows) {
        const left = x(documents.x[row]);
        const top = y(documents.y[row]);
        if (left > -9 && left < width + 9 && top > -9 && top < height + 9) {
          paint(left, top, radius, color(row));
        }
      }
    };
    if (state.matches) paintLayer(allRows, () => FADED_COLOR);
    paintLayer(state.matches ?? allRows, getColor);
  }

  function draw() {
    const frame = viewport.getFrame();
    canvas.width = frame.width * devicePixelRatio;
    canvas.height = frame.height * devicePixelRatio;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.globalAlpha = 0.85;
    const resolveColor = createColorResolver(canvas);
    let currentColor = null;
    forEachPoint(frame, (x, y, radius, color) => {
      if (color !== currentColor) context.fillStyle = resolveColor((currentColor = color));
      if (radius < 1.5) return context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    });
    overlay.replaceChildren(...createAnnotations(frame), ...createSelection(frame));
  }

  function createSelection({ x, y }) {
    if (state.selected === null) return [];
    const getPosition = (row) => [x(documents.x[row]), y(documents.y[row])];
    const [x1, y1] = getPosition(state.selected);
    const createDot = (row, r) => {
      const [cx, cy] = getPosition(row);
      return createSvg("circle", {
        cx,
        cy,
        r,
        fill: getColor(row),
        stroke: "var(--ink)",
        "stroke-width": r / 4,
      });
    };
    const neighborRows = documents.neighbors[state.selected];
    const lines = neighborRows
      .map(getPosition)
      .map(([x2, y2]) => createSvg("line", { x1, y1, x2, y2, stroke: "var(--ink)" }));
    return [
      ...lines,
      ...neighborRows.map((row) => createDot(row, 4.5)),
      createDot(state.selected, 8),
    ];
  }

  // Larger clusters are annotated first; a name that would overlap another is omitted at this zoom.
  function createAnnotations({ width, height, zoom, x, y }) {
    const entries = listEntries(state.colorBy);
    const maxWidth = Math.min(
      220,
      Math.max(100, width * zoom * Math.sqrt(1.8 / entries.length)),
      width / 3,
    );
    const visibleCounts = state.matches && countIndices(state.matches, state.colorBy);
    const annotations = [];
    entries.forEach(({ name, anchor, index }) => {
      const anchorX = x(anchor[0]);
      const anchorY = y(anchor[1]) - (allRows.length < 1000 ? 15 : 10);
      const isOutside = anchorX < 0 || anchorX > width || anchorY < 0 || anchorY > height;
      if (isOutside || annotations.length >= 50 || visibleCounts?.has(index) === false) return;
      const text = shortenName(name, maxWidth);
      const halfWidth = measureText(text, NAME_FONT_SIZE, 600) / 2 + 5;
      const left = Math.max(halfWidth, Math.min(width - halfWidth, anchorX));
      const isFree = (top) =>
        annotations.every(
          (other) =>
            Math.abs(other.top - top) > 17 ||
            Math.abs(other.left - left) > other.halfWidth + halfWidth,
        );
      const top = [0, -9, 9, 18].map((shift) => anchorY + shift).find(isFree);
      if (top !== undefined) annotations.push({ text, left, top, halfWidth });
    });
    const style = {
      "font-size": NAME_FONT_SIZE,
      "font-weight": 600,
      "text-anchor": "middle",
      fill: "var(--ink)",
    };
    const background = { height: 17, rx: 3, fill: "var(--surface)", "fill-opacity": 0.75 };
    return annotations.flatMap(({ text, left, top, halfWidth }) => [
      createSvg("rect", {
        ...background,
        x: left - halfWidth + 1,
        y: top - 9,
        width: 2 * halfWidth - 2,
      }),
      createSvg("text", { ...style, x: left, y: top + 4 }, text),
    ]);
  }

  function findNearestRow(left, top) {
    const { x, y } = viewport.getFrame();
    let nearestRow = null;
    let minSquared = 14 ** 2;
    for (const row of state.matches ?? allRows) {
      const squared = (x(documents.x[row]) - left) ** 2 + (y(documents.y[row]) - top) ** 2;
      if (squared < minSquared) {
        nearestRow = row;
        minSquared = squared;
      }
    }
    return nearestRow;
  }

  function showTooltip(left, top) {
    const row = findNearestRow(left, top);
    tooltip.hidden = row === null;
    canvas.classList.toggle("over-point", row !== null);
    if (row === null) return;
    tooltip.replaceChildren(
      createHtml("strong", { dir: "auto" }, documents.id[row]),
      createEntryName(getCluster(row)),
      createHtml("span", { class: "preview", dir: "auto" }, getPreview(row)),
    );
    const fitsBelow = top + tooltip.offsetHeight + 14 < pane.clientHeight;
    tooltip.style.left = `${Math.max(0, Math.min(left + 14, pane.clientWidth - tooltip.offsetWidth))}px`;
    tooltip.style.top = `${fitsBelow ? top + 14 : top - 14 - tooltip.offsetHeight}px`;
  }

  function selectNearest(left, top) {
    updateState({ selected: findNearestRow(left, top) });
  }

  function createFigure(width, height) {
    const frame = viewport.getFrame(width, height);
    const points = createSvg("g", { "fill-opacity": 0.85 });
    forEachPoint(frame, (x, y, radius, fill) => {
      points.append(
        createSvg("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r: radius.toFixed(1), fill }),
      );
    });
    const layers = [points, createAnnotations(frame), createSelection(frame)];
    const axisStyle = { "font-size": 11, fill: "var(--faint)", "text-anchor": "middle" };
    const rotation = `translate(12 ${height / 2}) rotate(-90)`;
    return createSvg(
      "svg",
      { width: width + AXIS_MARGIN, height: height + AXIS_MARGIN },
      createSvg("svg", { x: AXIS_MARGIN, width, height }, layers),
      createSvg("text", { ...axisStyle, x: width / 2, y: height + 12 }, "t-SNE 1 (no unit)"),
      createSvg("text", { ...axisStyle, transform: rotation }, "t-SNE 2 (no unit)"),
    );
  }

  // Returns the selected row, or else the match nearest to the matches' median position.
  function findTargetRow() {
    if (state.selected !== null) return state.selected;
    if (!state.matches?.length) return null;
    const [x, y] = [documents.x, documents.y].map((values) =>
      computeMedian(state.matches.map((row) => values[row])),
    );
    const getDistance = (row) => Math.hypot(documents.x[row] - x, documents.y[row] - y);
    return state.matches.reduce((best, row) => (getDistance(row) < getDistance(best) ? row : best));
  }

  function zoomBy(factor) {
    viewport.zoomBy(factor);
    const row = findTargetRow();
    if (row !== null) viewport.centerOn(row);
  }

  function revealTarget() {
    const { width, height, zoom, x, y } = viewport.getFrame();
    const row = zoom > 1 ? findTargetRow() : null;
    if (row === null) return;
    const left = x(documents.x[row]);
    const top = y(documents.y[row]);
    if (left < 0 || left > width || top < 0 || top > height) viewport.centerOn(row);
  }

  return { draw, createFigure, zoomBy, revealTarget, resetZoom: () => viewport.zoomBy(0) };
}

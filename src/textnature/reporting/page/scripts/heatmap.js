// The distance between every two documents, in the order of the tree.

function createHeatmap(pane) {
  const sorted = distances.flat().sort((a, b) => a - b);
  // Clipping at quantiles keeps outliers, such as duplicates, from compressing the color scale.
  const [minDistance, maxDistance] = [0.02, 0.9].map(
    (quantile) => sorted[Math.floor(quantile * sorted.length)],
  );
  const getDistance = (a, b) => distances[Math.max(a, b)][Math.min(a, b)] ?? 0;

  function getCellStyle(distance) {
    const similarity = (maxDistance - distance) / (maxDistance - minDistance || 1);
    const opacity = Math.min(1, Math.max(0.04, similarity));
    return { fill: "var(--accent)", "fill-opacity": opacity.toFixed(2) };
  }

  function createLegend(left, top) {
    const steps = Array.from({ length: 10 }, (_, step) => {
      const style = getCellStyle(minDistance + ((maxDistance - minDistance) * step) / 9);
      return createSvg("rect", { x: left + 12 * step, y: top, width: 12, height: 8, ...style });
    });
    const createCaption = (x, anchor, text) =>
      createSvg(
        "text",
        { x, y: top + 8, "text-anchor": anchor, "font-size": 11, fill: "var(--soft)" },
        text,
      );
    return [
      ...steps,
      createCaption(left - 6, "end", `${minDistance.toFixed(2)} near`),
      createCaption(left + 126, "start", `${maxDistance.toFixed(2)} far`),
    ];
  }

  function createFigure(width, height, zoom = 1) {
    const count = allRows.length;
    const maxIdWidth = Math.max(...documents.id.map((id) => measureText(id, 12)));
    const idWidth = Math.min(maxIdWidth, width * 0.3);
    const left = Math.max(idWidth + 30, 76);
    const cellSize = (zoom * Math.min(width - left - 16, height - 68)) / count;
    const fontSize = Math.min(12, cellSize);
    const isMatch = createMatcher();

    const createRow = (row, rowIndex) => {
      const y = 24 + rowIndex * cellSize;
      const createCell = (column, columnIndex) =>
        createSvg(
          "rect",
          {
            x: left + columnIndex * cellSize,
            y,
            width: cellSize,
            height: cellSize,
            ...getCellStyle(getDistance(row, column)),
          },
          createSvg(
            "title",
            {},
            `${documents.id[row]}\n${documents.id[column]}\n${getDistance(row, column)}`,
          ),
        );
      const weight = row === state.selected ? 700 : 400;
      const labelAttributes = {
        x: left - 14,
        y: y + cellSize / 2 + fontSize / 3,
        "text-anchor": "end",
        "font-weight": weight,
      };
      return createSvg(
        "g",
        { "data-row": row, opacity: isMatch(row) ? 1 : 0.25 },
        fontSize >= 5 &&
          createSvg(
            "text",
            labelAttributes,
            truncateId(documents.id[row], idWidth, fontSize, weight),
          ),
        createSvg("rect", { x: left - 8, y, width: 5, height: cellSize, fill: getColor(row) }),
        createSvg("rect", {
          x: left + rowIndex * cellSize,
          y: 16,
          width: cellSize,
          height: 5,
          fill: getColor(row),
        }),
        tree.order.map(createCell),
      );
    };

    const attributes = {
      width: Math.max(left + count * cellSize + 15, left + 190),
      height: count * cellSize + 62,
      "font-size": fontSize,
      "shape-rendering": "crispEdges",
      fill: "var(--ink)",
      role: "img",
      "aria-label": "Heat map of the distances between documents",
    };
    const legend = createLegend(left, count * cellSize + 38);
    return createSvg("svg", attributes, tree.order.map(createRow), legend);
  }

  return createScrollingView(pane, createFigure, { minZoom: 1, maxZoom: 8 });
}

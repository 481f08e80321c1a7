// The tree. Nodes are numbered as in `tree.parents`: the documents first, the root last.

function createTree(pane) {
  const leafCount = allRows.length;
  // Short numeric ids are usually row numbers, so the start of the excerpt is appended.
  const hasNumericIds = documents.id.every((id) => id.length <= 6 && /\d/.test(id));
  const getCaption = (row) =>
    hasNumericIds && getExcerpt(row)
      ? `${documents.id[row]}: ${getExcerpt(row).slice(0, 80)}`
      : documents.id[row];

  function createBranches(x, y) {
    const elbows = tree.parents
      .slice(0, -1)
      .map((parent, node) => `M${x(parent)} ${y(parent)}V${y(node)}H${x(node)}`);
    return createSvg("path", {
      d: elbows.join(""),
      fill: "none",
      stroke: "var(--faint)",
      "stroke-width": 1.1,
    });
  }

  // A support value is drawn above its branch, if the branch is long enough.
  function createSupportLabels(x, y) {
    const elements = (tree.support ?? []).map((support, index) => {
      const node = leafCount + index;
      const percent = String(Math.round(100 * support));
      const branchWidth = x(node) - x(tree.parents[node]) - 3;
      if (!(support >= 0.5 && measureText(percent, 9.5) <= branchWidth)) return null;
      return createSvg("text", { x: x(node) - 2, y: y(node) - 3 }, percent);
    });
    return createSvg(
      "g",
      { "font-size": 9.5, "text-anchor": "end", fill: "var(--faint)" },
      elements,
    );
  }

  // Returns the runs of adjacent leaves with one color, as [entry, first row, last row].
  function findRuns() {
    const runs = [];
    for (const row of tree.order) {
      const entry = getEntry(state.colorBy, row);
      if (runs.length && runs.at(-1)[0] === entry) runs.at(-1)[2] = row;
      else runs.push([entry, row, row]);
    }
    return runs.filter(([entry]) => entry);
  }

  function createFigure(paneWidth, paneHeight, zoom = 1, minRowHeight = 17) {
    const width = paneWidth * Math.max(1, zoom);
    const rowHeight = zoom * Math.min(38, Math.max(minRowHeight, (paneHeight - 40) / leafCount));
    const fontSize = Math.min(width < 500 ? 11 : 13, rowHeight * 0.92, 13 * zoom);
    const nameWidth = width * 0.27;
    const maxIdWidth = findMax(allRows.map((row) => measureText(getCaption(row), fontSize, 600)));
    const idWidth = Math.min(maxIdWidth, (width - nameWidth) * 0.55);
    const leafX = width - nameWidth - idWidth - 34;
    const x = (node) => Math.round(18 + tree.x[node] * (leafX - 18)) + 0.5;
    const y = (node) => Math.round(20 + (tree.y[node] + 0.5) * rowHeight) + 0.5;
    const isMatch = createMatcher();

    const createLeaf = (row) =>
      createSvg(
        "g",
        { "data-row": row, opacity: isMatch(row) ? 1 : 0.25 },
        createSvg("title", {}, `${documents.id[row]}\n${getCluster(row).name}`),
        createSvg("rect", {
          x: leafX - 9,
          y: y(row) - rowHeight / 2,
          width: idWidth + 28,
          height: rowHeight,
          rx: 3,
          fill: "var(--mark)",
          "fill-opacity": Number(row === state.selected),
        }),
        createSvg("circle", {
          cx: leafX,
          cy: y(row),
          r: Math.min(5, rowHeight / 3),
          fill: getColor(row),
        }),
        createSvg(
          "text",
          { x: leafX + 12, y: y(row) + fontSize / 3 },
          (hasNumericIds ? truncateText : truncateId)(getCaption(row), idWidth, fontSize),
        ),
      );
    const createBracket = ([{ name, ownColor }, first, last]) => {
      const left = width - nameWidth - 8;
      const top = y(first) - rowHeight / 2 + 2;
      const height = y(last) - y(first) + rowHeight - 4;
      const middle = (y(first) + y(last)) / 2;
      const maxLineCount = Math.max(1, Math.floor(height / (fontSize + 2)));
      const lines = wrapText(name, nameWidth - 6, fontSize - 1, maxLineCount);
      const createLine = (line, index) => {
        const offset = (index - (lines.length - 1) / 2) * (fontSize + 2) + fontSize / 3;
        const style = { "font-size": fontSize - 1, fill: "var(--soft)" };
        return createSvg("text", { ...style, x: left + 9, y: middle + offset }, line);
      };
      return [
        createSvg("rect", {
          x: left,
          y: top,
          width: 3,
          height: Math.max(1, height),
          fill: ownColor,
        }),
        lines.map(createLine),
      ];
    };

    const attributes = {
      width,
      height: 36 + leafCount * rowHeight,
      "font-size": fontSize,
      fill: "var(--ink)",
    };
    const description = { role: "img", "aria-label": "Tree of the documents" };
    const parts = [
      createBranches(x, y),
      rowHeight >= 8 && createSupportLabels(x, y),
      allRows.map(createLeaf),
    ];
    return createSvg(
      "svg",
      { ...attributes, ...description },
      parts,
      findRuns().map(createBracket),
    );
  }

  return createScrollingView(pane, createFigure, { minZoom: 0.25, maxZoom: 4 });
}

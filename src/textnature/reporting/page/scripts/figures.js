// Figures that stand alone, with a title, a caption and a color key, for saving and printing.

const MAX_KEY_ENTRIES = 90;
const FIGURE_MARGIN = 16;
// By the id of a figure, a function that returns the argument of `composeFigure`.
const figureExports = new Map();

// Returns a function that replaces each var(--name) in a string with its value at `element`.
function createColorResolver(element) {
  const style = getComputedStyle(element);
  const cache = new Map();
  return (value) => {
    if (!cache.has(value)) {
      const resolve = (_, name) => style.getPropertyValue(name).trim();
      cache.set(value, value.replace(/var\((--[\w-]+)\)/g, resolve));
    }
    return cache.get(value);
  };
}

function composeFigure({ title, caption, content, keyTitle, keyEntries = [] }) {
  const width = Number(content.getAttribute("width"));
  const parts = [];
  let top = 0;
  function addText(text, size, attributes) {
    for (const line of wrapText(text, width * 0.92, size)) {
      top += size * 1.4;
      parts.push(createSvg("text", { y: top, "font-size": size, ...attributes }, line));
    }
  }
  const corpusName = document.querySelector("h1").textContent;
  addText(`${title}: ${corpusName}`, 16, { "font-weight": 600 });
  addText(caption, 11.5, { fill: "var(--soft)" });
  parts.push(createSvg("g", { transform: `translate(0 ${top + 14})` }, content));
  top += 20 + Number(content.getAttribute("height"));

  if (keyEntries.length) addText(keyTitle, 11.5, { "font-weight": 600 });
  const columnCount = Math.max(1, Math.floor(width / 210));
  const columnWidth = width / columnCount;
  keyEntries.slice(0, MAX_KEY_ENTRIES).forEach(({ name, ownColor }, index) => {
    if (index % columnCount === 0) top += 16;
    const left = (index % columnCount) * columnWidth;
    const text = truncateText(name, columnWidth - 24, 11);
    parts.push(
      createSvg("circle", { cx: left + 5, cy: top - 4, r: 4.5, fill: ownColor }),
      createSvg("text", { x: left + 15, y: top, "font-size": 11 }, text),
    );
  });
  if (keyEntries.length > MAX_KEY_ENTRIES) {
    addText(`and ${formatNumber(keyEntries.length - MAX_KEY_ENTRIES)} smaller ones`, 11, {});
  }

  const size = { width: width + 2 * FIGURE_MARGIN, height: Math.ceil(top) + 2 * FIGURE_MARGIN };
  return createSvg(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT_FAMILY },
    createSvg("title", {}, title),
    createSvg("rect", { ...size, fill: "var(--surface)" }),
    createSvg(
      "g",
      { transform: `translate(${FIGURE_MARGIN} ${FIGURE_MARGIN})`, fill: "var(--ink)" },
      parts,
    ),
  );
}

// Describes a chart that a template drew.
function describeStaticFigure(id) {
  const chart = getElement(id);
  const { height } = chart.getBoundingClientRect();
  const content = populateElement(chart.cloneNode(true), { width: 560, height }, []);
  content.setAttribute("overflow", "visible");
  const caption = chart.dataset.caption ?? chart.parentNode.querySelector(".aside").textContent;
  return { name: id, title: chart.dataset.title, caption, content };
}

// A saved figure has the light theme's colors, as attributes.
function saveFigure(id) {
  const description = (figureExports.get(id) ?? describeStaticFigure)(id);
  const figure = composeFigure(description);
  const resolveColor = createColorResolver(getElement("light-theme"));
  for (const name of ["fill", "stroke"]) {
    for (const element of figure.querySelectorAll(`[${name}]`)) {
      element.setAttribute(name, resolveColor(element.getAttribute(name)));
    }
  }
  // Most control characters are invalid in XML.
  const source = new XMLSerializer()
    .serializeToString(figure)
    .replace(/(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
  downloadFile(`${description.name}.svg`, "image/svg+xml", source);
}

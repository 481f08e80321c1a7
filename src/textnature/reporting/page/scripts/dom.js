// DOM helpers. Strings become text nodes, so user text is never parsed as markup.

const getElement = (id) => document.getElementById(id);

function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return appendChildren(element, children);
}

// Skips null, undefined and false, so that a child can be conditional.
function appendChildren(element, children) {
  for (const child of children.flat(Infinity)) {
    if ((child ?? false) !== false) element.append(child);
  }
  return element;
}

function setChildren(element, ...children) {
  element.replaceChildren();
  return appendChildren(element, children);
}

function createHtml(tag, attributes = {}, ...children) {
  return populateElement(document.createElement(tag), attributes, children);
}

function createSvg(tag, attributes = {}, ...children) {
  return populateElement(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

const createBdi = (text) => createHtml("bdi", {}, text);
const createSwatch = (color) =>
  createHtml("span", { class: "swatch", style: `background:${color}` });
const createOption = (value, text) => createHtml("option", { value }, text);

// Runs `render`, and focuses the element that replaces the focused one: that with its data-focus.
function preserveFocus(render) {
  const key = document.activeElement?.dataset.focus;
  render();
  if (key) document.querySelector(`[data-focus="${key}"]`)?.focus({ preventScroll: true });
}

const formatNumber = new Intl.NumberFormat("en").format;
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

function formatPercent(fraction) {
  if (fraction > 0 && fraction < 0.005) return "<1%";
  if (fraction >= 0.995 && fraction < 1) return ">99%";
  return `${Math.round(100 * fraction)}%`;
}

const findMax = (values, initial = 0) => values.reduce((a, b) => Math.max(a, b), initial);
const computeSum = (values) => values.reduce((a, b) => a + b, 0);
const computeMedian = (values) => Float64Array.from(values).sort()[values.length >> 1];

const FONT_FAMILY = getComputedStyle(document.body).fontFamily;
const measureContext = document.createElement("canvas").getContext("2d");

function measureText(text, size, weight = 400) {
  measureContext.font = `${weight} ${size}px ${FONT_FAMILY}`;
  return measureContext.measureText(text).width;
}

// Truncates `text` with an ellipsis to fit `width` pixels.
function truncateText(text, width, size, weight) {
  if (measureText(text, size, weight) <= width) return text;
  const characters = [...text].slice(0, width / 2);
  while (characters.length && measureText(`${characters.join("")}…`, size, weight) > width) {
    characters.pop();
  }
  return `${characters.join("")}…`;
}

// Breaks `text` at spaces into lines of `width` pixels. The last line is truncated.
function wrapText(text, width, size, maxLineCount = Infinity) {
  const lines = [];
  for (const word of text.trim().split(/\s+/)) {
    const extended = `${lines.at(-1)} ${word}`;
    const isLast = lines.length >= maxLineCount;
    if (lines.length && (isLast || measureText(extended, size) <= width)) {
      lines[lines.length - 1] = extended;
    } else lines.push(word);
  }
  return lines.map((line) => truncateText(line, width, size));
}

// A view whose figure has one element for each document, and scrolls in its pane.

function createScrollingView(pane, createFigure, { minZoom, maxZoom }) {
  let zoom = 1;

  function draw() {
    pane.replaceChildren(createFigure(pane.clientWidth - 1, pane.clientHeight, zoom));
  }

  // Scrolls to the selected document, or else to the first match.
  function revealTarget() {
    const isMatch = createMatcher();
    const row = state.selected ?? (state.matches && tree.order.find(isMatch));
    const target = pane.querySelector(`[data-row="${row}"]`);
    if (!target) return;
    const { top, height } = target.getBoundingClientRect();
    const offset = top - pane.getBoundingClientRect().top;
    if (offset < 0 || offset + height > pane.clientHeight) {
      pane.scrollTop += offset - pane.clientHeight / 2;
    }
  }

  function setZoom(value) {
    const centerFraction = (pane.scrollTop + pane.clientHeight / 2) / pane.scrollHeight;
    zoom = Math.min(maxZoom, Math.max(minZoom, value));
    draw();
    pane.scrollTop = centerFraction * pane.scrollHeight - pane.clientHeight / 2;
    revealTarget();
  }

  const zoomBy = (factor) => setZoom(zoom * factor);
  return { draw, createFigure, zoomBy, revealTarget, resetZoom: () => setZoom(1) };
}

// Paths differ most at their end, so an id that is too wide loses its middle.
function truncateId(id, width, size, weight) {
  const characters = [...id];
  if (measureText(id, size, weight) <= width) return id;
  let keptCount = Math.min(characters.length, Math.ceil(width / 2));
  const join = () =>
    [
      ...characters.slice(0, keptCount >> 1),
      "…",
      ...characters.slice(-((keptCount + 1) >> 1)),
    ].join("");
  while (keptCount > 2 && measureText(join(), size, weight) > width) keptCount--;
  return join();
}

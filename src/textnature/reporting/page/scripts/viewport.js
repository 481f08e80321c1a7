// Zooming and panning over the map's unit square, by pointer and keyboard.

const MAX_ZOOM = 200;
const ARROW_DIRECTIONS = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

function createViewport(element, { onChange, onHover, onSelect }) {
  const center = { x: 0.5, y: 0.5 };
  // The points are centered in the unit square, and span only its longer axis.
  const [spanX, spanY] = [documents.x, documents.y].map((values) =>
    values.reduce((span, value) => Math.max(span, 2 * Math.abs(value - 0.5)), 0.1),
  );
  let zoom = 1;
  let drag = null;

  // Returns the size and the transforms from map coordinates to pixels.
  function getFrame(width = element.clientWidth, height = element.clientHeight) {
    const margin = 40 + Math.min(width, height) * (allRows.length < 200 ? 0.16 : 0.06);
    const scale = zoom * Math.min((width - margin) / spanX, (height - margin) / spanY);
    const x = (value) => width / 2 + (value - center.x) * scale;
    const y = (value) => height / 2 + (value - center.y) * scale;
    return { width, height, scale, zoom, x, y };
  }

  function pan(dx, dy) {
    const { scale } = getFrame();
    const clamp = (value) => (zoom === 1 ? 0.5 : Math.min(1, Math.max(0, value)));
    center.x = clamp(center.x - dx / scale);
    center.y = clamp(center.y - dy / scale);
    // At zoom 1, touch gestures scroll the page.
    element.classList.toggle("zoomed", zoom > 1);
    onChange();
  }

  // The pixel (`x`, `y`) is the fixed point of the zoom.
  function zoomBy(factor, x = element.clientWidth / 2, y = element.clientHeight / 2) {
    const previousZoom = zoom;
    zoom = Math.min(MAX_ZOOM, Math.max(1, zoom * factor));
    const shift = 1 - zoom / previousZoom;
    pan((x - element.clientWidth / 2) * shift, (y - element.clientHeight / 2) * shift);
  }

  function centerOn(row) {
    center.x = documents.x[row];
    center.y = documents.y[row];
    pan(0, 0);
  }

  const addListener = (type, listener) =>
    element.addEventListener(type, listener, { passive: false });
  addListener("pointerdown", (event) => {
    drag = { x: event.offsetX, y: event.offsetY, distance: 0 };
    element.setPointerCapture(event.pointerId);
  });
  addListener("pointermove", ({ offsetX: x, offsetY: y }) => {
    if (!drag) return onHover(x, y);
    const dx = x - drag.x;
    const dy = y - drag.y;
    drag = { x, y, distance: drag.distance + Math.hypot(dx, dy) };
    pan(dx, dy);
  });
  addListener("pointerup", (event) => {
    if (drag?.distance < 5) onSelect(event.offsetX, event.offsetY);
    drag = null;
  });
  addListener("pointercancel", () => (drag = null));
  addListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // A pinch on a touchpad sets ctrlKey too.
    event.preventDefault();
    const delta = Math.max(-40, Math.min(40, event.deltaY));
    zoomBy(Math.exp(-delta / 100), event.offsetX, event.offsetY);
  });
  addListener("keydown", (event) => {
    if (!(event.key in ARROW_DIRECTIONS) || zoom === 1) return;
    event.preventDefault();
    pan(...ARROW_DIRECTIONS[event.key].map((step) => 60 * step));
  });

  return { getFrame, zoomBy, centerOn };
}

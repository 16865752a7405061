// Turns drags, pinches and the wheel into panning and zooming. The plain wheel and an upright swipe stay the page's.
'use strict';

const LONGEST_CLICK = 4;  // pixels
const PIXELS_PER_WHEEL_LINE = 16;
const WHEEL_PIXELS_PER_DOUBLING = 250;

// `pan` gets a movement in pixels; `zoom` a factor for each axis, and the point on the screen that stays.
function followGestures(node, {click, pan, zoom}) {
  const pointers = new Map();
  let travelled = 0;
  const pointOf = event => [event.clientX, event.clientY];
  const grip = () => {
    const [first, second = first] = pointers.values();
    return {centre: [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2],
            span: Math.hypot(first[0] - second[0], first[1] - second[1])};
  };
  node.addEventListener('pointerdown', event => {
    if (event.button) return;
    if (!pointers.size) travelled = 0;
    pointers.set(event.pointerId, pointOf(event));
    node.setPointerCapture(event.pointerId);
  });
  node.addEventListener('pointermove', event => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, pointOf(event));
    const {centre, span} = grip();
    const [dx, dy] = [centre[0] - before.centre[0], centre[1] - before.centre[1]];
    travelled += Math.hypot(dx, dy);
    if (travelled <= LONGEST_CLICK) return;
    pan([dx, event.pointerType === 'touch' && pointers.size === 1 ? 0 : dy]);
    if (span && before.span) zoom([span / before.span, span / before.span], centre);
  });
  for (const type of ['pointerup', 'pointercancel']) node.addEventListener(type, event => pointers.delete(event.pointerId));
  node.addEventListener('click', event => travelled <= LONGEST_CLICK && click(pointOf(event)));
  node.addEventListener('dblclick', event => zoom([2, 2], pointOf(event)));
  node.addEventListener('wheel', event => {
    const [dx, dy] = [event.deltaX, event.deltaY].map(delta => event.deltaMode ? delta * PIXELS_PER_WHEEL_LINE : delta);
    // A pinch on a touchpad comes as the wheel with Ctrl, and Shift may turn the wheel sideways.
    const zooms = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (!zooms && Math.abs(dy) >= Math.abs(dx)) return;
    event.preventDefault();
    if (!zooms) return pan([-dx, 0]);
    const factor = 2 ** (-(dy || dx) / WHEEL_PIXELS_PER_DOUBLING);
    zoom([event.shiftKey ? 1 : factor, event.altKey ? 1 : factor], pointOf(event));
  }, {passive: false});
}

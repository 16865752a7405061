// One execution on the screen: the part in view, zooming and panning, axes, marks and the cursor.
'use strict';

const MARGIN = {left: 76, right: 18, top: 6, bottom: 24};
const ROW_WHEN_ZOOMED_IN = 44;
const WIDEST_LOGICAL_STEP = 160;
const ARROW_REACH = 4;  // pixels

// Scales [from, to] by 1 / factor around the point at `share` of it, moves it by `shift` of its length,
// and keeps it within [0, limit].
function rescale([from, to], {factor, share, shift, shortest, limit}) {
  const length = Math.min(limit, Math.max(Math.min(shortest, to - from), (to - from) / factor));
  const start = Math.max(0, Math.min(limit - length, from + share * (to - from - length) + shift * length));
  return [start, start + length];
}

function distanceToLine([px, py], [x0, y0, x1, y1]) {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const along = Math.max(0, Math.min(1, ((px - x0) * dx + (py - y0) * dy) / (dx * dx + dy * dy || 1)));
  return Math.hypot(x0 + along * dx - px, y0 + along * dy - py);
}

class Timeline {
  // `onPick` gets what was clicked, as from whatIsAt().
  constructor(parent, execution, {height, onPick, onFocus}) {
    this.execution = execution;
    this.marks = [];
    this.waits = [];
    this.step = execution.steps.length;
    this.selected = null;
    this.message = null;  // the send of one of the selected call's messages
    this.place = null;    // the line to light
    this.x = d3.scaleLinear().domain([0, execution.end]);
    this.y = d3.scaleLinear().domain([0, data.ranks]).range([0, height]);

    this.root = parent.append('div').attr('class', 'timeline').attr('tabindex', 0).attr('role', 'group')
                    .attr('aria-label', 'Timeline').on('focus', onFocus);
    this.caption = this.root.append('p').attr('class', 'caption');
    const stage = this.root.append('div').attr('class', 'stage')
                      .style('height', `${this.height + MARGIN.top + MARGIN.bottom}px`);
    this.notice = this.root.append('p').attr('class', 'notice');
    this.canvas = stage.append('canvas').node();
    const svg = stage.append('svg');
    this.plot = svg.append('g').attr('transform', `translate(${MARGIN.left},${MARGIN.top})`);
    this.timeAxis = this.plot.append('g').attr('class', 'axis').attr('transform', `translate(0,${this.height})`);
    this.rankAxis = this.plot.append('g').attr('class', 'axis ranks');
    this.overlay = this.plot.append('svg').attr('height', this.height);
    this.overlay.append('rect').attr('class', 'future').attr('height', this.height);
    this.overlay.append('line').attr('class', 'cursor').attr('y2', this.height);
    this.overlay.append('rect').attr('class', 'selected');
    this.overlay.append('line').attr('class', 'message');

    const tooltip = svg.append('title');
    svg.on('mousemove', () => {
      const {call, message} = this.whatIsAt([d3.event.clientX, d3.event.clientY]);
      svg.style('cursor', call ? 'pointer' : null);
      tooltip.text(this.describe(call, message));
    });
    followGestures(svg.node(), {
      click: point => onPick(this.whatIsAt(point)),
      pan: ([dx, dy]) => this.zoom({shift: [-dx / this.width, -dy / this.height]}),
      zoom: (factors, point) => this.zoom({factors, around: this.inPlot(point).map((at, axis) => at / (axis ? this.height : this.width))}),
    });
  }

  get width() { return this.x.range()[1]; }
  get height() { return this.y.range()[1]; }

  describe(call, message) {
    if (message) return describeMessage(this.execution, message);
    return call ? describeCall(this.execution, call) : '';
  }

  zoom({factors = [1, 1], around = [0.5, 0.5], shift = [0, 0]}) {
    const {axis, end} = this.execution;
    const shortest = axis === 'logical' ? this.width / WIDEST_LOGICAL_STEP : Math.max(1e-9, end * 1e-11);
    this.x.domain(rescale(this.x.domain(), {factor: factors[0], share: around[0], shift: shift[0], shortest, limit: end}));
    this.y.domain(rescale(this.y.domain(), {factor: factors[1], share: around[1], shift: shift[1],
                                            shortest: this.height / ROW_WHEN_ZOOMED_IN, limit: data.ranks}));
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  zoomAroundSelection(factor) {
    const call = this.selected;
    const inView = share => Math.max(0, Math.min(1, share));
    const around = call && [inView(this.x(call.left) / this.width), inView(this.y(call.rank + 0.5) / this.height)];
    this.zoom({factors: [factor, factor], around: around ?? undefined});
  }

  showAll() { this.zoom({factors: [0, 0]}); }

  // These two pan only if that is needed.
  reveal({left, right, rank}) {
    const [from, to] = this.x.domain();
    this.revealPoint(right < from || left > to ? left : (from + to) / 2, rank);
  }

  revealPoint(position, rank) {
    const offBy = share => share < 0 || share > 1 ? share - 0.5 : 0;
    const shift = [offBy(this.x(position) / this.width), offBy(this.y(rank + 0.5) / this.height)];
    if (shift[0] || shift[1]) this.zoom({shift});
  }

  inPlot([x, y]) {
    const corner = this.canvas.getBoundingClientRect();
    return [x - corner.x - MARGIN.left, y - corner.y - MARGIN.top];
  }

  // For a point on the screen: {call, message}, with the call that sends the message if that is on an arrow.
  whatIsAt(point) {
    const [px, py] = this.inPlot(point);
    const call = this.callAt(px, py);
    const arrows = [...this.painter.arrows].map(([send, ends]) => ({send, distance: distanceToLine([px, py], ends)}));
    const nearest = arrows[d3.scan(arrows, (a, b) => a.distance - b.distance)];
    // Among many arrows a call must stay within reach.
    const onBar = call && Math.abs(py - this.painter.middle(call.rank)) <= this.painter.bar / 2;
    const onArrow = px >= 0 && nearest?.distance <= (onBar ? 1 : ARROW_REACH);
    return onArrow ? {call: nearest.send.call, message: nearest.send} : {call, message: null};
  }

  callAt(px, py) {
    const rank = this.execution.rankById.get(Math.floor(this.y.invert(py)));
    if (!rank || px < 0 || py > this.height) return null;
    const near = rank.calls.slice(...callsBetween(rank, this.x.invert(px - 5), this.x.invert(px + 5)));
    const distance = call => Math.max(0, this.x(call.left) - px, px - this.x(call.right));
    return near[d3.scan(near, (a, b) => distance(a) - distance(b))] ?? null;
  }

  measure() { this.x.range([0, Math.max(50, this.canvas.clientWidth - MARGIN.left - MARGIN.right)]); }

  draw() {
    this.frame = null;
    this.measure();
    const {canvas} = this;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const context = canvas.getContext('2d');
    context.scale(devicePixelRatio, devicePixelRatio);
    context.translate(MARGIN.left, MARGIN.top);
    context.rect(0, 0, this.width, this.height);
    context.clip();
    this.painter = new Painter(context, this);
    this.explain(this.painter.paint());
    this.overlay.attr('width', this.width);
    this.drawAxes();
    this.drawMarks();
    this.drawCursor();
  }

  explain({count, summarised}) {
    const {axis, end, eventCount, keptCount, startCut, complete} = this.execution;
    const notes = [];
    if (summarised) {
      notes.push(`Summarised: ${plural(count, 'call')} are in view, so each dot mixes the colours of what its ranks ` +
                 'were doing. Zoom in to see single calls and messages.');
    }
    if (startCut) {
      notes.push(`This page holds the last ${formatCount(keptCount)} of ${formatCount(eventCount)} events; ` +
                 (axis === 'time' ? 'the time before them is summarised.' : 'earlier ones are left out here.'));
    }
    if (this.x.domain()[0] > 0 && this.x.domain()[1] > end * 0.999) notes.push('The end is in view; "All" shows the rest.');
    if (!complete) notes.push('The recording broke off, so the last events are missing.');
    this.notice.text(notes.join(' '));
  }

  drawAxes() {
    const timed = this.execution.axis === 'time';
    const [from, to] = this.x.domain();
    const count = this.width / 130;
    const format = this.x.tickFormat(count, to >= 1 ? 'f' : 's');
    const withUnit = value => format(value).replace(/(\D*)$/, ' $1s');
    this.timeAxis.call(d3.axisBottom(this.x).tickSizeOuter(0).tickValues(timed ? this.x.ticks(count) : [(from + to) / 2])
                           .tickSizeInner(timed ? 4 : 0)
                           .tickFormat(timed ? withUnit : () => 'order of events \u2192 (lengths are not durations)'));
    const [top, bottom] = this.y.domain();
    const ranks = this.y.ticks(Math.min(this.height / 26, Math.ceil(bottom - top) + 1)).filter(Number.isInteger);
    this.rankAxis.call(d3.axisLeft(this.y).tickSize(0).tickPadding(8)
                           .tickValues(ranks.map(rank => rank + 0.5).filter(middle => middle < bottom))
                           .tickFormat(middle => data.ranks > 9999 ? middle - 0.5 : `rank ${middle - 0.5}`));
    this.rankAxis.select('.domain').remove();
  }

  // A mark is {call, text, style}, and stands above its call.
  drawMarks() {
    const taken = new Map();  // up to where, by rank
    const placed = this.marks.sort((a, b) => a.call.left - b.call.left).map(mark => {
      const box = this.painter.box(mark.call);
      const width = Math.max(18, mark.text.length * 7 + 10);
      const inView = box.x + box.width >= 0 && box.x <= this.width;
      const x = Math.max(taken.get(mark.call.rank) ?? 0, Math.min(box.x, this.width - width));
      if (inView) taken.set(mark.call.rank, x + width + 2);
      return {...mark, x, y: Math.max(box.y - 20, Math.min(0, box.y)), width, inView};
    });
    const marks = this.overlay.selectAll('.mark').data(placed.filter(mark => mark.inView)).join(enter => {
      const group = enter.append('g');
      group.append('rect').attr('height', 18).attr('rx', 9);
      group.append('text').attr('y', 13);
      return group;
    });
    marks.attr('class', mark => `mark ${mark.style}`).attr('transform', mark => `translate(${mark.x},${mark.y})`);
    marks.select('rect').attr('width', mark => mark.width);
    marks.select('text').attr('x', mark => mark.width / 2).text(mark => mark.text);
  }

  drawCursor() {
    const {steps} = this.execution;
    const atEnd = this.step === steps.length;
    const moment = steps[this.step - 1];
    const x = this.painter.clampedX(moment?.x ?? 0);
    this.overlay.select('.cursor').attr('x1', x).attr('x2', x).attr('display', atEnd ? 'none' : null);
    this.overlay.select('.future').attr('x', x).attr('width', atEnd ? 0 : this.width + 10 - x);
    const outline = this.overlay.select('.selected').attr('display', this.selected && !this.message ? null : 'none');
    if (this.selected) for (const entry of Object.entries(this.painter.box(this.selected))) outline.attr(...entry);
    const ends = this.painter.arrows.get(this.message);
    const arrow = this.overlay.select('.message').attr('display', ends ? null : 'none');
    if (ends) ['x1', 'y1', 'x2', 'y2'].forEach((name, index) => arrow.attr(name, ends[index]));
  }
}

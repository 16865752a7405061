// Paints an execution on a canvas: call by call while that is legible, else as a summary.
'use strict';

const MOST_CALLS_DRAWN = 8000;
const MOST_WAITS_DRAWN = 8;
const SUMMARY_CELL = 2;  // pixels
// What a summary adds up. All but the first are also the names of their colours.
const ACTIVITIES = ['alive', 'waiting', 'sleeping', 'fault', 'gathering'];
const FONT = '12px system-ui, sans-serif';
const TEXT_ON_BARS = '#1b1f24';

function readColours() {
  const style = getComputedStyle(document.documentElement);
  const names = ['paper', 'ink', 'quiet', 'computing', 'waiting', 'gathering', 'sleeping', 'instant', 'fault',
                 'on-fault', 'collective', 'accent'];
  return Object.fromEntries(names.map(name => [name, style.getPropertyValue(`--${name}`).trim()]));
}

function activityOf(execution, call) {
  if (call.kind === SLEEP) return 'sleeping';
  // What else takes time is the overhead of messages.
  if (call.kind !== BLOCK) return execution.axis === 'time' && call.ended > call.began ? 'waiting' : null;
  if (isStuck(execution, call)) return 'fault';
  if (hasFinished(call)) return 'sleeping';
  return call.inCollective ? 'gathering' : 'waiting';
}

const isInstant = call => call.kind <= COLLECTIVE || call.kind === INFERRED;
const isTick = call => [OUTPUT, EXIT, FINDING].includes(call.kind) && !isFatal(call);

// `x` maps the axis to pixels, and `y` ranks to the tops of their rows.
class Painter {
  constructor(context, {execution, x, y, waits}) {
    Object.assign(this, {context, execution, x, y, waits, colours: readColours()});
    [this.from, this.to] = x.domain();
    this.width = x.range()[1];
    this.height = y.range()[1];
    this.row = y(1) - y(0);
    // Where calls are narrow and there is room, bars are tall enough to be labelled upwards.
    const narrow = execution.axis === 'logical' && x(1) - x(0) < 56;
    this.bar = Math.min(narrow && this.row >= 110 ? 58 : 26, this.row * 0.62);
    this.notes = [];
    this.arrows = new Map();  // the ends of each message that is drawn, by its send
    this.ranks = ranksBetween(execution, ...y.domain());
  }

  middle(rank) { return this.y(rank + 0.5); }

  // Far-off coordinates are slow to draw and imprecise.
  clampedX(position) { return Math.max(-10, Math.min(this.width + 10, this.x(position))); }

  box(call) {
    const left = this.clampedX(call.left);
    return {x: left, y: this.middle(call.rank) - this.bar / 2, height: this.bar,
            width: Math.max(call.kind === BLOCK ? 1 : 2, this.clampedX(call.right) - left)};
  }

  isAbandoned(request) { return request && !request.completedBy && !request.match && !request.isProtocol && this.execution.faulty; }

  // Returns how many calls are in view, and whether they were summarised.
  paint() {
    const ranges = this.ranks.map(rank => callsBetween(rank, this.from, this.to));
    const count = d3.sum(ranges, ([first, end]) => end - first);
    const summarised = count > MOST_CALLS_DRAWN || this.row < 3;
    if (summarised) this.paintSummary(ranges);
    else this.paintDetail(this.ranks.flatMap((rank, i) => rank.calls.slice(...ranges[i])));
    if (this.execution.overview && this.execution.axis === 'time') this.paintOverview(this.execution.overview);
    return {count, summarised};
  }

  paintDetail(calls) {
    const {context} = this;
    context.font = FONT;
    context.textBaseline = 'middle';
    context.fillStyle = this.colours.computing;
    const thickness = this.execution.axis === 'time' ? this.bar : Math.max(1, this.bar / 4);
    for (const rank of this.ranks) {
      context.fillRect(0, this.middle(rank.id) - thickness / 2, this.clampedX(rank.last.left), thickness);
    }
    if (this.row >= 36) for (const rank of this.ranks) this.paintLifelines(rank);
    for (const call of calls) this.paintCall(call);
    context.globalAlpha = Math.max(0.25, Math.min(1, 15 / Math.sqrt(calls.length)));
    this.paintMeetings(calls);
    this.paintMessages(calls);
    context.globalAlpha = 1;
    if (this.row >= 40) this.paintWaits();
    if (this.notes.length <= 2) this.notes.forEach(note => this.paintNote(note));
    if (this.bar >= 13) for (const call of calls) this.paintLabel(call);
  }

  colourOf(call) {
    const other = isInstant(call) ? 'instant' : call.kind === FINDING ? 'fault' : 'quiet';
    return this.colours[activityOf(this.execution, call) ?? other];
  }

  paintCall(call) {
    const {context} = this;
    const {x, y, width, height} = this.box(call);
    context.fillStyle = this.colourOf(call);
    if (call.kind === OUTPUT) context.fillRect(x, y + height / 3, Math.min(width, 4), height / 3);
    else context.fillRect(x, y, isTick(call) ? 2 : width, height);
    if (!isInstant(call) || height < 8) return;
    const [colour, thickness] = this.isAbandoned(call.posted[0]) ? [this.colours.fault, 1.5] : [this.colours.quiet, 0.5];
    this.stroke(colour, thickness, call.kind === INFERRED ? [3, 2] : [], () => context.rect(x, y, width, height));
  }

  paintLabel(call) {
    const {context} = this;
    const {x, width} = this.box(call);
    if (width < 11 || isTick(call)) return;
    const left = Math.max(x, 0);
    const room = Math.min(x + width, this.width) - left;
    const labels = labelsOf(this.execution, call);
    const label = labels.find(text => context.measureText(text).width < room - 8) ?? labels[labels.length - 1];
    const length = context.measureText(label).width;
    context.fillStyle = isStuck(this.execution, call) || isFatal(call) ? this.colours['on-fault'] : TEXT_ON_BARS;
    if (length > room - 2 && this.bar > 26 && room >= 11) {
      context.save();
      context.translate(left + room / 2, this.middle(call.rank));
      context.rotate(-Math.PI / 2);
      context.textAlign = 'center';
      context.fillText(label, 0, 1, this.bar - 4);
      context.restore();
    } else if (length < 1.4 * room) {
      context.fillText(label, left + Math.max(1, Math.min(6, (room - length) / 2)), this.middle(call.rank) + 1, room - 2);
    }
  }

  stroke(colour, width, dashes, trace) {
    const {context} = this;
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.setLineDash(dashes);
    context.beginPath();
    trace();
    context.stroke();
  }

  paintLifelines(rank) {
    const {context, execution} = this;
    const top = this.middle(rank.id) + this.bar / 2;
    const spacing = Math.min(3, (this.row - this.bar - 6) / 2 / LANES);
    for (const request of rank.lifelines) {
      const [from, to] = [anchorOf(execution, request), request.completedBy?.right ?? execution.end];
      if (from > this.to) break;
      if (to < this.from) continue;
      const y = top + 3 + request.lane * spacing;
      this.stroke(this.isAbandoned(request) ? this.colours.fault : this.colours.quiet, 0.8, [], () => {
        context.moveTo(this.clampedX(from), top);
        context.lineTo(this.clampedX(from), y);
        context.lineTo(this.clampedX(to), y);
        if (request.completedBy) context.lineTo(this.clampedX(to), top);
      });
    }
  }

  paintMeetings(calls) {
    const meetings = new Set(calls.filter(call => !hasFinished(call)).flatMap(call => call.posted.map(request => request.meeting)).filter(Boolean));
    const [top, bottom] = this.y.domain();
    // Blocking members meet where they leave; the others, where they join.
    const place = member => member.call.kind === BLOCK ? member.call.right : anchorOf(this.execution, member);
    this.stroke(this.colours.collective, 2, [5, 3], () => {
      for (const meeting of meetings) {
        const members = meeting.members.filter(({call}) => call.rank >= top - 2 && call.rank < bottom + 1)
                            .sort((a, b) => a.call.rank - b.call.rank);
        for (const [above, below] of d3.pairs(members)) {
          this.context.moveTo(this.clampedX(place(above)), this.middle(above.call.rank) + this.bar / 2);
          this.context.lineTo(this.clampedX(place(below)), this.middle(below.call.rank) - this.bar / 2);
          if (this.row >= 80) this.labelLongMatch(above, below, place);
        }
      }
    });
  }

  // A match that reaches far back is rarely the one that the programmer meant.
  labelLongMatch(above, below, place) {
    const [early, late] = place(above) < place(below) ? [above, below] : [below, above];
    if (late.call.kind === BLOCK || this.x(place(late)) - this.x(place(early)) < 300) return;
    const {context} = this;
    const text = `rank ${late.call.rank}'s ${nameOf(late.call)} matches this one`;
    const [x, y] = [this.x(place(early)) - 8, this.middle(early.call.rank) + (early === above ? 1 : -1) * (this.bar / 2 + 20)];
    this.notes.push({text, x, y, width: context.measureText(text).width});
  }

  paintNote({text, x, y, width}) {
    this.context.fillStyle = this.colours.paper;
    this.context.fillRect(x - 3, y - 8, width + 6, 16);
    this.context.fillStyle = this.colours.collective;
    this.context.fillText(text, x, y);
  }

  paintMessages(calls) {
    const sends = new Set(calls.flatMap(messagesOf));
    for (const send of sends) {
      const x = this.x(anchorOf(this.execution, send));
      const edge = (Math.sign(send.peer - send.call.rank) || 1) * this.bar / 2;
      const [y, peerY] = [this.middle(send.call.rank) + edge, this.middle(send.peer) - edge];
      if (send.isProtocol && send.peer === send.call.rank) continue;
      if (send.match) {
        const chosen = this.execution.choices.some(({call}) => call === send.match.completedBy);
        this.arrows.set(send, [x, y, this.x(send.match.completedBy.right), peerY]);
        this.paintArrow(...this.arrows.get(send), chosen ? 'accent' : 'ink');
      } else if (!send.isProtocol && !send.isHalfKnown) {
        const [endX, endY] = [x + Math.min(this.row, 40), y + Math.sign(edge) * (this.row - this.bar) * 0.3];
        this.arrows.set(send, [x, y, endX, endY]);
        this.paintArrow(x, y, endX, endY, 'fault', [4, 3]);
        if (this.row >= 50 && sends.size <= 24) this.context.fillText('not received', endX + 5, endY);
      }
    }
  }

  // Between the stuck ranks, near the right edge.
  paintWaits() {
    if (this.waits.length > MOST_WAITS_DRAWN || this.to < this.execution.end * 0.999) return;
    const {context} = this;
    const spacing = Math.min(150, this.width * TAIL_SHARE / this.waits.length);
    this.waits.forEach(([from, to], index) => {
      if (from === to || to === ANY_SOURCE) return;
      const x = this.width - 12 - index * spacing;
      const edge = Math.sign(to - from) * this.bar / 2;
      this.paintArrow(x, this.middle(from) + edge, x, this.middle(to) - edge, 'fault');
      const label = [`${from} waits for ${to}`, ''].find(text => context.measureText(text).width < spacing - 12);
      context.fillText(label, x - 6 - context.measureText(label).width, this.middle(from) + Math.sign(edge) * this.row / 2);
    });
  }

  paintArrow(x0, y0, x1, y1, colourName, dashes = []) {
    const {context} = this;
    const colour = this.colours[colourName];
    this.stroke(colour, (this.row >= 30 ? 1.3 : 0.7) * (colourName === 'ink' || dashes.length ? 1 : 2), dashes, () => {
      context.moveTo(x0, y0);
      context.lineTo(x1, y1);
    });
    const size = Math.min(9, this.row / 3);
    const angle = Math.atan2(y1 - y0, x1 - x0);
    context.fillStyle = colour;
    context.beginPath();
    context.moveTo(x1, y1);
    for (const turn of [-0.4, 0.4]) context.lineTo(x1 - size * Math.cos(angle + turn), y1 - size * Math.sin(angle + turn));
    context.fill();
  }

  // Adds up, for each cell of a grid, how much of it ranks spend in each activity. A span
  // is entered as a rise and a fall, so that it costs the same however long it is.
  paintSummary(ranges) {
    const firstRank = Math.floor(this.y.domain()[0]);
    const rankCount = Math.ceil(this.y.domain()[1]) - firstRank;
    const ranksPerRow = Math.ceil(rankCount / this.height);
    const rows = Math.ceil(rankCount / ranksPerRow);
    const columns = Math.ceil(this.width / SUMMARY_CELL);
    const depth = ACTIVITIES.length;
    const stride = (columns + 2) * depth;
    const cells = new Float32Array(rows * stride);
    const scale = columns / (this.to - this.from);
    const enter = (base, position, change) => {
      const exact = Math.max(0, Math.min(columns, (position - this.from) * scale));
      const column = Math.floor(exact);
      cells[base + column * depth] += change * (column + 1 - exact);
      cells[base + (column + 1) * depth] += change * (exact - column);
    };
    this.ranks.forEach((rank, index) => {
      const base = Math.floor((rank.id - firstRank) / ranksPerRow) * stride;
      enter(base, 0, 1);
      enter(base, rank.last.right, -1);
      for (let i = ranges[index][0]; i < ranges[index][1]; i++) {
        const {channel, left, right} = rank.calls[i];
        if (channel < 0) continue;
        enter(base + channel, left, 1);
        enter(base + channel, right, -1);
      }
    });
    for (let row = 0; row < rows; row++) {
      for (let i = row * stride + depth; i < (row + 1) * stride; i++) cells[i] += cells[i - depth];
    }
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(this.shade(cells, rows, columns, stride, ranksPerRow), 0, this.y(firstRank), this.width,
                           rows * ranksPerRow * this.row);
  }

  // The part of a long run whose events were left out of the page.
  paintOverview(overview) {
    if (overview.until <= this.from) return;
    overview.images ??= {};
    const image = overview.images[this.colours.paper] ??=
        this.shade(overview.shares, overview.rows, overview.columns, overview.columns * ACTIVITIES.length, 255);
    const to = Math.min(overview.until, this.to);
    const perSecond = overview.columns / overview.until;
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(image, this.from * perSecond, 0, (to - this.from) * perSecond, overview.rows, 0, this.y(0),
                           this.x(to), overview.rows * overview.ranksPerRow * this.row);
  }

  // Mixes the colours of the activities by their shares of `full`. Whatever else a live rank does is computing.
  shade(cells, rows, columns, stride, full) {
    const [paper, computing, ...others] = ['paper', 'computing', ...ACTIVITIES.slice(1)].map(name => d3.rgb(this.colours[name]));
    const change = (from, to) => [to.r - from.r, to.g - from.g, to.b - from.b].map(part => part / full);
    const changes = Float32Array.from([change(paper, computing), ...others.map(other => change(computing, other))].flat());
    const image = new ImageData(columns, rows);
    const pixels = image.data;
    for (let row = 0, out = 0; row < rows; row++) {
      for (let column = 0, at = row * stride; column < columns; column++, out += 4) {
        let {r, g, b} = paper;
        for (let i = 0; i < changes.length; i += 3, at++) {
          r += cells[at] * changes[i];
          g += cells[at] * changes[i + 1];
          b += cells[at] * changes[i + 2];
        }
        pixels[out] = r;
        pixels[out + 1] = g;
        pixels[out + 2] = b;
        pixels[out + 3] = 255;
      }
    }
    const canvas = Object.assign(document.createElement('canvas'), {width: columns, height: rows});
    canvas.getContext('2d').putImageData(image, 0, 0);
    return canvas;
  }
}

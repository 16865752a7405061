// Paints an execution on a canvas: call by call while that is legible, else as a summary.
'use strict';

const MOST_CALLS_DRAWN = 8000;
const SUMMARY_CELL = 2;  // pixels
const FONT = '12px system-ui, sans-serif';
const TEXT_ON_BARS = '#1b1f24';

function readColours() {
  const style = getComputedStyle(document.documentElement);
  const names = ['paper', 'ink', 'quiet', 'computing', 'waiting', 'sleeping', 'instant', 'fault', 'on-fault', 'collective'];
  return Object.fromEntries(names.map(name => [name, style.getPropertyValue(`--${name}`).trim()]));
}

// `x` maps the axis to pixels, and `y` ranks to the tops of their rows.
class Painter {
  constructor(context, execution, x, y) {
    Object.assign(this, {context, execution, x, y, colours: readColours()});
    [this.from, this.to] = x.domain();
    this.width = x.range()[1];
    this.height = y.range()[1];
    this.row = y(1) - y(0);
    this.bar = Math.min(26, this.row * 0.62);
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

  isStuck(call) { return call.unfinished && this.execution.deadlocked; }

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
    if (this.bar >= 13) for (const call of calls) this.paintLabel(call);
  }

  colourOf(call) {
    if (call.kind === BLOCK) return this.isStuck(call) ? this.colours.fault : this.colours.waiting;
    if (call.kind === SLEEP) return this.colours.sleeping;
    return call.kind <= COLLECTIVE ? this.colours.instant : this.colours.quiet;
  }

  paintCall(call) {
    const {context} = this;
    const {x, y, width, height} = this.box(call);
    context.fillStyle = this.colourOf(call);
    if (call.kind === OUTPUT) context.fillRect(x, y + height / 4, Math.min(width, 4), height / 2);
    else context.fillRect(x, y, call.kind === EXIT ? 2 : width, height);
    if (call.kind <= COLLECTIVE && height >= 8) this.stroke(this.colours.quiet, 0.5, [], () => context.rect(x, y, width, height));
  }

  paintLabel(call) {
    const {context} = this;
    const {x, width} = this.box(call);
    if (width < 20 || call.kind > SLEEP) return;
    const left = Math.max(x, 0);
    const room = Math.min(x + width, this.width) - left;
    const labels = labelsOf(call, this.isStuck(call));
    const label = labels.find(text => context.measureText(text).width < room - 8) ?? labels[labels.length - 1];
    const length = context.measureText(label).width;
    if (length > 1.6 * room) return;
    context.fillStyle = this.isStuck(call) ? this.colours['on-fault'] : TEXT_ON_BARS;
    context.fillText(label, left + Math.max(1, Math.min(6, (room - length) / 2)), this.middle(call.rank) + 1, room - 2);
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
      const abandoned = !request.completedBy && execution.faulty;
      this.stroke(abandoned ? this.colours.fault : this.colours.quiet, 0.8, [], () => {
        context.moveTo(this.clampedX(from), top);
        context.lineTo(this.clampedX(from), y);
        context.lineTo(this.clampedX(to), y);
        if (request.completedBy) context.lineTo(this.clampedX(to), top);
      });
    }
  }

  paintMeetings(calls) {
    const meetings = new Set(calls.flatMap(call => call.posted.map(request => request.meeting)).filter(Boolean));
    const [top, bottom] = this.y.domain();
    // Blocking members meet where they leave; the others, where they join.
    const place = member => member.completedBy === member.call ? member.call.right : anchorOf(this.execution, member);
    this.stroke(this.colours.collective, 2, [5, 3], () => {
      for (const meeting of meetings) {
        const members = meeting.members.filter(({call}) => call.rank >= top - 2 && call.rank < bottom + 1)
                            .sort((a, b) => a.call.rank - b.call.rank);
        for (const [above, below] of d3.pairs(members)) {
          this.context.moveTo(this.clampedX(place(above)), this.middle(above.call.rank) + this.bar / 2);
          this.context.lineTo(this.clampedX(place(below)), this.middle(below.call.rank) - this.bar / 2);
        }
      }
    });
  }

  paintMessages(calls) {
    const sends = new Set();
    for (const call of calls) {
      for (const request of call.posted) if (request.kind === SEND) sends.add(request);
      for (const request of call.completed) if (request.kind === RECEIVE && request.match) sends.add(request.match);
    }
    for (const send of sends) {
      const x = this.x(anchorOf(this.execution, send));
      const edge = (Math.sign(send.peer - send.call.rank) || 1) * this.bar / 2;
      const [y, peerY] = [this.middle(send.call.rank) + edge, this.middle(send.peer) - edge];
      if (send.match) {
        this.paintArrow(x, y, this.x(send.match.completedBy.right), peerY, this.colours.ink, []);
      } else {
        const [endX, endY] = [x + Math.min(this.row, 40), y + (peerY - y) * 0.65];
        this.paintArrow(x, y, endX, endY, this.colours.fault, [4, 3]);
        if (this.row >= 50 && sends.size <= 24) this.context.fillText('not received', endX + 5, endY);
      }
    }
  }

  paintArrow(x0, y0, x1, y1, colour, dashes) {
    const {context} = this;
    this.stroke(colour, this.row >= 30 ? 1.3 : 0.7, dashes, () => {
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

  // Adds up, for each cell of a grid, how much of it ranks spend alive, waiting, sleeping and stuck. A span
  // is entered as a rise and a fall, so that it costs the same however long it is.
  paintSummary(ranges) {
    const firstRank = Math.floor(this.y.domain()[0]);
    const rankCount = Math.ceil(this.y.domain()[1]) - firstRank;
    const ranksPerRow = Math.ceil(rankCount / this.height);
    const rows = Math.ceil(rankCount / ranksPerRow);
    const columns = Math.ceil(this.width / SUMMARY_CELL);
    const stride = (columns + 2) * 4;
    const cells = new Float32Array(rows * stride);
    const scale = columns / (this.to - this.from);
    const enter = (base, position, change) => {
      const exact = Math.max(0, Math.min(columns, (position - this.from) * scale));
      const column = Math.floor(exact);
      cells[base + column * 4] += change * (column + 1 - exact);
      cells[base + column * 4 + 4] += change * (exact - column);
    };
    this.ranks.forEach((rank, index) => {
      const base = Math.floor((rank.id - firstRank) / ranksPerRow) * stride;
      enter(base, 0, 1);
      enter(base, rank.last.right, -1);
      for (let i = ranges[index][0]; i < ranges[index][1]; i++) {
        const call = rank.calls[i];
        if (call.kind !== BLOCK && call.kind !== SLEEP) continue;
        const channel = call.kind === SLEEP ? 2 : this.isStuck(call) ? 3 : 1;
        enter(base + channel, call.left, 1);
        enter(base + channel, call.right, -1);
      }
    });
    for (let row = 0; row < rows; row++) {
      for (let i = row * stride + 4; i < (row + 1) * stride; i++) cells[i] += cells[i - 4];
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
        this.shade(overview.shares, overview.rows, overview.columns, overview.columns * 4, 255);
    const to = Math.min(overview.until, this.to);
    const perSecond = overview.columns / overview.until;
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(image, this.from * perSecond, 0, (to - this.from) * perSecond, overview.rows, 0, this.y(0),
                           this.x(to), overview.rows * overview.ranksPerRow * this.row);
  }

  // Mixes the colours of the four activities by their shares of `full`.
  shade(cells, rows, columns, stride, full) {
    const [paper, computing, waiting, sleeping, stuck] = ['paper', 'computing', 'waiting', 'sleeping', 'fault'].map(name => {
      const {r, g, b} = d3.rgb(this.colours[name]);
      return [r, g, b];
    });
    const image = new ImageData(columns, rows);
    const pixels = image.data;
    for (let row = 0, out = 0; row < rows; row++) {
      for (let at = row * stride, end = at + columns * 4; at < end; at += 4, out += 4) {
        const alive = cells[at] / full, waits = cells[at + 1] / full;
        const sleeps = cells[at + 2] / full, sticks = cells[at + 3] / full;
        for (let c = 0; c < 3; c++) {
          pixels[out + c] = paper[c] * (1 - alive) + computing[c] * (alive - waits - sleeps - sticks) +
              waiting[c] * waits + sleeping[c] * sleeps + stuck[c] * sticks;
        }
        pixels[out + 3] = 255;
      }
    }
    const canvas = Object.assign(document.createElement('canvas'), {width: columns, height: rows});
    canvas.getContext('2d').putImageData(image, 0, 0);
    return canvas;
  }
}

// The wait-for graph and the matrix of traffic.
'use strict';

const MOST_WAITERS_DRAWN = 12;

// Follows the waits from the first rank, so that a cycle is drawn as a circle.
function ranksAlongWaits(waits) {
  const targets = new Map();
  for (const [from, to] of waits) (targets.get(from) ?? targets.set(from, []).get(from)).push(to);
  const order = new Set();
  const stack = [...targets.keys()].reverse();
  while (stack.length) {
    const rank = stack.pop();
    if (order.has(rank)) continue;
    order.add(rank);
    for (const next of (targets.get(rank) ?? []).slice().reverse()) stack.push(next);
  }
  return [...order];
}

function showWaits(finding, execution, onPick) {
  const waits = finding?.waits ?? [];
  d3.select('#waits-panel').attr('hidden', waits.length ? null : '');
  if (!waits.length) return;
  const involved = ranksAlongWaits(waits);
  const ranks = involved.slice(0, MOST_WAITERS_DRAWN);
  const roomy = ranks.length <= 6;
  const [nodeRadius, ringRadius] = roomy ? [25, 88] : [17, 112];
  d3.select('#waits-note').text(ranks.length < involved.length ? `the first ${ranks.length} ranks` : '');
  const nodes = new Map(ranks.map((id, index) => {
    const angle = Math.PI * (1 + 2 * index / ranks.length);
    const distance = ranks.length > 1 ? ringRadius : 0;
    return [id, {id, x: distance * Math.cos(angle), y: distance * Math.sin(angle), call: execution?.rankById.get(id)?.last}];
  }));

  const svg = d3.select('#waits').text('').attr('viewBox', ranks.length > 2 ? '-150 -145 300 290' : '-150 -85 300 170');
  svg.append('marker').attr('id', 'head').attr('viewBox', '0 0 10 10').attr('refX', 9).attr('refY', 5)
      .attr('markerWidth', 7).attr('markerHeight', 7).attr('orient', 'auto').append('path').attr('d', 'M0,0L10,5L0,10z');
  const rim = (node, angle) => [node.x + nodeRadius * Math.cos(angle), node.y + nodeRadius * Math.sin(angle)];
  svg.selectAll('.edge').data(waits.filter(pair => pair.every(id => nodes.has(id)))).join('path')
      .attr('class', 'edge').attr('marker-end', 'url(#head)').attr('d', pair => {
        const [from, to] = pair.map(id => nodes.get(id));
        if (from === to) return `M${rim(from, -2.2)}A16,16 0 1 1 ${rim(from, -0.9)}`;
        const angle = Math.atan2(to.y - from.y, to.x - from.x);
        const bend = Math.hypot(to.y - from.y, to.x - from.x);
        return `M${rim(from, angle - 0.4)}A${bend},${bend} 0 0 1 ${rim(to, angle + Math.PI + 0.4)}`;
      });
  const groups = svg.selectAll('g').data([...nodes.values()]).join('g')
                     .attr('transform', node => `translate(${node.x},${node.y})`)
                     .classed('ended', ({id, call}) => id === ANY_SOURCE || (call && !isStuck(execution, call)))
                     .on('click', node => onPick(node.call));
  groups.append('circle').attr('r', nodeRadius);
  groups.append('title').text(node => node.call ? describeCall(execution, node.call) : '');
  groups.append('text').attr('class', 'name').attr('y', 4)
      .text(({id}) => id === ANY_SOURCE ? 'any' : roomy && id < 100 ? `rank ${id}` : id);
  if (!roomy) return;
  const linesOf = ({call}) => {
    if (!call) return [];
    return call.kind === EXIT || hasFinished(call) ? ['has finished'] : [nameOf(call), lineOf(call.origin)];
  };
  groups.selectAll('.place').data(node => linesOf(node).map((text, row) => ({text, row, above: node.y < -1})))
      .join('text').attr('class', 'place').attr('y', ({row, above}) => (above ? -44 : 40) + row * 14).text(({text}) => text);
}

function showTraffic({traffic}) {
  const unit = d3.select('#traffic-unit').property('value');
  const cells = traffic.cells.map(([from, to, messages, bytes]) => ({from, to, messages, bytes}));
  const {ranksPerCell} = traffic;
  const side = Math.ceil(data.ranks / ranksPerCell);
  const size = Math.min(240, side * 64);
  const place = d3.scaleLinear().domain([0, side]).range([0, size]);
  const most = d3.max(cells, cell => cell[unit]);
  const format = unit === 'bytes' ? formatBytes : formatCount;
  const name = index => nameOfGroup(index, ranksPerCell);

  const svg = d3.select('#traffic').text('').attr('viewBox', `-70 -40 ${size + 100} ${size + 44}`)
                  .attr('height', size + 44).attr('hidden', cells.length ? null : '');
  const ticks = place.ticks(Math.min(side, 5)).filter(tick => Number.isInteger(tick) && tick < side).map(tick => tick + 0.5);
  for (const axis of [d3.axisTop, d3.axisLeft]) {
    svg.append('g').attr('class', 'axis')
        .call(axis(place).tickValues(ticks).tickSize(0).tickFormat(tick => (tick - 0.5) * ranksPerCell));
  }
  svg.append('text').attr('class', 'side').attr('x', size / 2).attr('y', -24).text('to rank');
  svg.append('text').attr('class', 'side').attr('transform', `translate(-52,${size / 2}) rotate(-90)`).text('from rank');
  svg.append('rect').attr('class', 'frame').attr('width', size).attr('height', size);
  const groups = svg.selectAll('.cell').data(cells).join('g').attr('class', 'cell')
                     .attr('transform', cell => `translate(${place(cell.to)},${place(cell.from)})`);
  groups.append('rect').attr('width', place(1)).attr('height', place(1))
      .attr('opacity', cell => 0.25 + 0.75 * cell[unit] / (most || 1));
  groups.append('title').text(cell => `${name(cell.from)} sent ${name(cell.to)} ` +
                                      `${plural(cell.messages, 'message')}, ${formatBytes(cell.bytes)}`);
  if (place(1) >= 38) groups.append('text').attr('x', place(0.5)).attr('y', place(0.5) + 4).text(cell => format(cell[unit]));

  const notes = [cells.length ? `The strongest cell is ${format(most)}.` : 'No point-to-point message was sent.'];
  if (cells.length && ranksPerCell > 1) notes.push(`Summarised: a row or column is ${ranksPerCell} ranks.`);
  notes.push('Collectives are not counted.');
  d3.select('#traffic-note').text(notes.join(' '));
}

// Plots of scaling against the ideal. A curve is {name, index, runs}, with its runs in order of their cores.
'use strict';

const COLOURS = ['var(--accent)', 'var(--fault)', 'var(--good)', 'var(--collective)', 'var(--waiting)', 'var(--ink)'];
const PLOT_MARGIN = {left: 58, right: 18, top: 10, bottom: 38};
const PLOT_HEIGHT = 270;
const CROSS = 'M-4,-4L4,4M-4,4L4,-4';

const coresOf = run => run.ranks * run.threads;
const hasFailed = run => run.verdict !== 'ok';
const shapeInWords = run => plural(run.ranks, 'rank') + (run.threads > 1 ? ` of ${plural(run.threads, 'thread')}` : '');

// Six colours and seven shapes, so that 42 curves look different.
const colourOf = index => COLOURS[index % COLOURS.length];
const symbolOf = index => d3.symbol().size(48).type(d3.symbols[index % d3.symbols.length])();

function spaced(values, scale, gap) {
  const kept = [];
  for (const value of values) if (!kept.length || Math.abs(scale(value) - scale(kept.at(-1))) >= gap) kept.push(value);
  return kept;
}

function drawAxes(frame, {x, y, runs, plot: {format, logarithmic}}) {
  const [width, height] = [x.range()[1], y.range()[0]];
  const round = y.ticks().filter(tick => /^[125]e/.test(tick.toExponential(0)));
  const ticks = logarithmic ? spaced(round.length > 2 ? round : y.ticks(), y, 20) : y.ticks(5);
  const counts = [...new Set(runs.map(coresOf))].sort(d3.ascending);
  frame.append('g').attr('class', 'grid').call(d3.axisLeft(y).tickValues(ticks).tickSize(-width).tickFormat(''));
  frame.append('g').attr('class', 'axis').call(d3.axisLeft(y).tickValues(ticks).tickSizeOuter(0).tickFormat(format));
  frame.append('g').attr('class', 'axis').attr('transform', `translate(0,${height})`)
      .call(d3.axisBottom(x).tickValues(spaced(counts, x, 10 + 7 * formatCount(counts.at(-1)).length)).tickSizeOuter(0)
                .tickFormat(formatCount))
      .append('text').attr('x', width / 2).attr('y', 34)
      .text(runs.some(run => run.threads > 1) ? 'cores (ranks \u00d7 threads)' : 'ranks');
}

// One unit is one pixel, so that the labels keep their size on any screen.
function drawPlot(parent, plot, curves, fullWidth) {
  const {key, format, logarithmic, ideal} = plot;
  const width = fullWidth - PLOT_MARGIN.left - PLOT_MARGIN.right;
  const height = PLOT_HEIGHT - PLOT_MARGIN.top - PLOT_MARGIN.bottom;
  const fits = value => Number.isFinite(value) && (!logarithmic || value > 0);
  const isDrawn = run => fits(run[key]);
  const hasIdeal = run => isDrawn(run) && fits(ideal(run));
  const runs = curves.flatMap(curve => curve.runs);
  const values = [...runs.filter(isDrawn).map(run => run[key]), ...runs.filter(hasIdeal).map(ideal)];
  const x = d3.scaleLog().domain([d3.min(runs, coresOf) / 1.15, d3.max(runs, coresOf) * 1.15]).range([0, width]);
  const y = logarithmic ? d3.scaleLog().domain([(d3.min(values) ?? 1) / 1.3, (d3.max(values) ?? 1) * 1.3])
                        : d3.scaleLinear().domain([0, d3.max([1, ...values])]).nice(5);
  y.range([height, 0]);

  const frame = parent.append('g').attr('transform', `translate(${PLOT_MARGIN.left},${PLOT_MARGIN.top})`);
  drawAxes(frame, {x, y, runs, plot});
  const line = d3.line().x(run => x(coresOf(run)));
  const failuresAt = new Map();
  for (const {name, index, runs: own} of curves) {
    const group = frame.append('g').style('color', colourOf(index));
    group.append('path').attr('class', 'ideal').attr('d', line.defined(hasIdeal).y(run => y(ideal(run)))(own.filter(hasIdeal)))
        .style('color', key === 'seconds' ? null : 'var(--quiet)');
    group.append('path').attr('class', 'curve').attr('d', line.defined(isDrawn).y(run => y(run[key]))(own));
    group.selectAll('.point').data(own.filter(isDrawn)).join('path').attr('class', 'point').attr('d', symbolOf(index))
        .attr('transform', run => `translate(${x(coresOf(run))},${y(run[key])})`)
        .append('title').text(run => `${name} on ${shapeInWords(run)}: ${format(run[key])}`);
    for (const run of own.filter(hasFailed)) {
      const below = failuresAt.get(coresOf(run)) ?? 0;
      failuresAt.set(coresOf(run), below + 1);
      group.append('path').attr('class', 'failure').attr('d', CROSS)
          .attr('transform', `translate(${x(coresOf(run))},${height - 11 * below})`)
          .append('title').text(`${name} on ${shapeInWords(run)}: ${run.verdict}`);
    }
  }
}

function legendOf(curves) {
  const entries = curves.map(({name, index}) => ({name, colour: colourOf(index), line: 'curve', mark: ['point', symbolOf(index)]}));
  entries.push({name: 'ideal', colour: 'var(--quiet)', line: 'ideal'});
  const verdicts = new Set(curves.flatMap(curve => curve.runs).filter(hasFailed).map(run => run.verdict));
  if (verdicts.size) entries.push({name: `no figure: ${[...verdicts].join(', ')}`, colour: 'var(--ink)', mark: ['failure', CROSS]});
  return entries;
}

// 30 units wide, around the origin.
function drawSample(parent, {colour, line, mark}) {
  parent.style('color', colour);
  if (line) parent.append('path').attr('class', line).attr('d', 'M-15,0H15');
  if (mark) parent.append('path').attr('class', mark[0]).attr('d', mark[1]);
}

// With all that a reader of the picture alone needs.
function drawFigure(svg, plot, curves, notes) {
  const [plotWidth, padding, lineHeight] = [600, 12, 18];
  svg.append('text').attr('x', padding).attr('y', 22).style('font-weight', 'bold').text(plot.title);
  drawPlot(svg.append('g').attr('transform', 'translate(0,30)'), plot, curves, plotWidth);
  let bottom = 30 + PLOT_HEIGHT;
  const addLine = (text, x) => svg.append('text').attr('x', x).attr('y', bottom += lineHeight).style('font-size', '12px').text(text);
  for (const entry of legendOf(curves)) {
    addLine(entry.name, padding + 36);
    drawSample(svg.append('g').attr('transform', `translate(${padding + 15},${bottom - 4})`), entry);
  }
  for (const note of notes) addLine(note, padding);
  const right = d3.max(svg.selectAll('text').nodes(), text => text.getBBox().x + text.getBBox().width);
  svg.attr('width', Math.ceil(Math.max(plotWidth, right + padding))).attr('height', bottom + padding);
}

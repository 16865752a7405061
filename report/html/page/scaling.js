// The page of `mpisim scale`: four plots against the ideal, and their table.
'use strict';

const COLOURS = ['var(--accent)', 'var(--fault)', 'var(--good)', 'var(--collective)', 'var(--waiting)', 'var(--ink)'];
const [WIDTH, HEIGHT] = [460, 220];
const percent = d3.format('.0%');
const ratio = d3.format(',.3~r');
const briefSeconds = seconds => formatSeconds(Number(seconds.toPrecision(4)));

// `ideal` gets a number of ranks and the first point of the series.
const PLOTS = [
  {title: 'Simulated time', key: 'seconds', format: briefSeconds, logarithmic: true,
   ideal: (ranks, first) => first.seconds * first.ranks / ranks},
  {title: 'Speed-up', key: 'speedUp', format: ratio, logarithmic: true, ideal: (ranks, first) => ranks / first.ranks},
  {title: 'Efficiency', key: 'efficiency', format: percent, ideal: () => 1},
  {title: 'Share of time spent waiting', key: 'waiting', format: percent, ideal: () => 0},
];

// Six colours and seven shapes, so that 42 series look different.
const colourOf = index => COLOURS[index % COLOURS.length];
const shapeOf = index => d3.symbol().size(48).type(d3.symbols[index % d3.symbols.length])();

function spaced(values, scale, gap) {
  const kept = [];
  for (const value of values) if (!kept.length || Math.abs(scale(value) - scale(kept.at(-1))) >= gap) kept.push(value);
  return kept;
}

function drawPlot({title, key, format, logarithmic, ideal}) {
  const curves = data.series.map(({name, points}, index) => {
    const drawable = points.filter(point => point[key] !== null && (!logarithmic || point[key] > 0));
    return {name, index, points: drawable.map(point => [point.ranks, point[key]]),
            ideal: drawable.map(point => [point.ranks, ideal(point.ranks, drawable[0])])};
  });
  const values = curves.flatMap(curve => [...curve.points, ...curve.ideal]).map(point => point[1]);
  const counts = [...new Set(data.series.flatMap(({points}) => points.map(point => point.ranks)))].sort(d3.ascending);
  const x = d3.scaleLog().domain([counts[0] / 1.15, counts.at(-1) * 1.15]).range([0, WIDTH]);
  const y = logarithmic ? d3.scaleLog().domain([(d3.min(values) ?? 1) / 1.3, (d3.max(values) ?? 1) * 1.3])
                        : d3.scaleLinear().domain([0, d3.max([1, ...values])]).nice(5);
  y.range([HEIGHT, 0]);
  const round = y.ticks().filter(tick => /^[125]e/.test(tick.toExponential(0)));
  const ticks = logarithmic ? spaced(round.length > 2 ? round : y.ticks(), y, 20) : y.ticks(5);

  const section = d3.select('#plots').append('section');
  section.append('h2').text(title);
  const svg = section.append('svg').attr('viewBox', [-60, -10, WIDTH + 80, HEIGHT + 48]).attr('role', 'img')
                  .attr('aria-label', title);
  svg.append('g').attr('class', 'grid').call(d3.axisLeft(y).tickValues(ticks).tickSize(-WIDTH).tickFormat(''));
  svg.append('g').attr('class', 'axis').call(d3.axisLeft(y).tickValues(ticks).tickSizeOuter(0).tickFormat(format));
  svg.append('g').attr('class', 'axis').attr('transform', `translate(0,${HEIGHT})`)
      .call(d3.axisBottom(x).tickValues(spaced(counts, x, 34)).tickSizeOuter(0).tickFormat(formatCount))
      .append('text').attr('x', WIDTH / 2).attr('y', 34).text('ranks');
  const line = d3.line().x(point => x(point[0])).y(point => y(point[1]));
  for (const curve of curves) {
    const group = svg.append('g').style('color', colourOf(curve.index));
    group.append('path').attr('class', 'ideal').attr('d', line(curve.ideal))
        .style('color', key === 'seconds' ? null : 'var(--quiet)');
    group.append('path').attr('class', 'curve').attr('d', line(curve.points));
    group.selectAll('.point').data(curve.points).join('path').attr('class', 'point').attr('d', shapeOf(curve.index))
        .attr('transform', ([ranks, value]) => `translate(${x(ranks)},${y(value)})`)
        .append('title').text(([ranks, value]) => `${curve.name} on ${plural(ranks, 'rank')}: ${format(value)}`);
  }
}

function addToLegend(name, colour, lineClass, shape) {
  const item = d3.select('#legend').append('li');
  const svg = item.append('svg').attr('width', 30).attr('height', 14).attr('viewBox', '-15 -7 30 14').style('color', colour);
  svg.append('path').attr('class', lineClass).attr('d', 'M-15,0H15');
  if (shape) svg.append('path').attr('class', 'point').attr('d', shape);
  item.append('span').text(name);
}

function cellsOf(name, point) {
  const figures = PLOTS.map(({key, format}) => point[key] === null ? '' : format(point[key]));
  return [name, formatCount(point.ranks), point.failure || figures[0], ...figures.slice(1)];
}

setUpTheme();
setTitle(data.title);
data.series.forEach(({name}, index) => addToLegend(name, colourOf(index), 'curve', shapeOf(index)));
addToLegend('ideal', 'var(--quiet)', 'ideal');
PLOTS.forEach(drawPlot);
d3.select('#rows').selectAll('tr').data(data.series.flatMap(({name, points}) => points.map(point => cellsOf(name, point))))
    .join('tr').selectAll('td').data(cells => cells).join('td').text(text => text);
d3.select('#method').text('Speed-up and efficiency are relative to the smallest run of each series that succeeded.');

// The page of `mpisim scale`: four plots and their table.
'use strict';

const ratio = d3.format(',.3~r');
const isWeak = data.series[0].scaling === 'weak';

// The ideal is what a run would give at an efficiency of 100%.
const PLOTS = [
  {title: 'Simulated time', column: 'Time', key: 'seconds', format: briefSeconds, logarithmic: true,
   ideal: run => run.seconds * run.efficiency},
  {title: isWeak ? 'Scaled speed-up' : 'Speed-up', column: 'Speed-up', key: 'speedup', format: ratio, logarithmic: true,
   ideal: run => run.speedup / run.efficiency},
  {title: 'Efficiency', column: 'Efficiency', key: 'efficiency', format: formatShare, ideal: () => 1},
  {title: 'Share of time spent waiting', column: 'Waiting', key: 'waiting', format: formatShare, ideal: () => 0},
];

// Where both ranks and threads vary, each number of threads has a curve of its own.
function curvesOf({name, runs}) {
  const valuesOf = key => [...new Set(runs.map(run => run[key]))].sort(d3.ascending);
  if (valuesOf('ranks').length === 1 || valuesOf('threads').length === 1) return [{name, runs}];
  return valuesOf('threads').map(threads => ({name: `${name}, ${plural(threads, 'thread')} a rank`,
                                              runs: runs.filter(run => run.threads === threads)}));
}

// A note that does not hold for all series names its own.
function notesOf(all) {
  const holdsForAll = note => all.every(({notes}) => notes.includes(note));
  return [...new Set(all.flatMap(({name, notes}) => notes.map(note => holdsForAll(note) ? note : `${name}: ${note}`)))];
}

const curves = data.series.flatMap(curvesOf).map((curve, index) => ({...curve, index}));
const notes = notesOf(data.series);

function showLegend() {
  const items = d3.select('#legend').selectAll('li').data(legendOf(curves)).join('li');
  items.append('svg').attr('width', 30).attr('height', 14).attr('viewBox', '-15 -7 30 14')
      .each((entry, index, nodes) => drawSample(d3.select(nodes[index]), entry));
  items.append('span').text(entry => entry.name);
  d3.select('#notes').selectAll('p').data(notes).join('p').text(note => note);
}

function addPlots() {
  const sections = d3.select('#plots').selectAll('section').data(PLOTS).join('section');
  const headings = sections.append('div').attr('class', 'heading');
  headings.append('h2').text(plot => plot.title);
  for (const [format, save] of [['SVG', saveSvg], ['PNG', savePng]]) {
    headings.append('button').attr('type', 'button').attr('class', `save-${format.toLowerCase()}`).text(`Save ${format}`)
        .attr('aria-label', plot => `Save ${plot.title} as ${format}`)
        .on('click', plot => save(`scaling-${plot.key}`, svg => drawFigure(svg, plot, curves, notes)));
  }
  sections.append('svg').attr('width', '100%').attr('height', PLOT_HEIGHT).attr('role', 'img').attr('aria-label', plot => plot.title);
}

function drawPlots() {
  d3.selectAll('#plots svg').text('').each(
      (plot, index, nodes) => drawPlot(d3.select(nodes[index]), plot, curves, nodes[index].getBoundingClientRect().width));
}

function showFigures() {
  const counts = [{column: 'Ranks', key: 'ranks', format: formatCount}];
  if (curves.some(({runs}) => runs.some(run => run.threads > 1))) counts.push({column: 'Threads', key: 'threads', format: formatCount});
  const columns = [...counts, ...PLOTS];
  const cellOf = (run, {key, format}) => {
    if (run[key] !== null) return {text: format(run[key])};
    return key === 'seconds' ? {text: run.verdict, failed: true} : {text: ''};
  };
  const table = d3.select('#figures');
  table.append('thead').append('tr').selectAll('th').data(columns).join('th').text(({column}) => column);
  const groups = table.selectAll('tbody').data(data.series).join('tbody');
  groups.append('tr').append('th').attr('scope', 'rowgroup').attr('colspan', columns.length).text(({name}) => name);
  groups.selectAll('.run').data(({runs}) => runs).join('tr').attr('class', 'run')
      .selectAll('td').data(run => columns.map(column => cellOf(run, column))).join('td')
      .text(({text}) => text).classed('failed', ({failed}) => failed);
  d3.select('#save-csv').on('click', () => saveFile('scaling.csv', new Blob([data.csv], {type: 'text/csv'})));
}

setUpTheme();
setTitle(`${isWeak ? 'Weak scaling' : 'Scaling'} ${data.series.length === 1 ? `of ${data.series[0].name}` : 'compared'}`);
showLegend();
addPlots();
showFigures();
drawPlots();
addEventListener('resize', drawPlots);

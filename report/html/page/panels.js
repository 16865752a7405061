// The panels of text: findings, source, where the ranks stand, and output.
'use strict';

const SOURCE_LINES_AROUND = 400;
const MOST_RANKS_LISTED = 16;
const MOST_PENDING_LISTED = 8;
const MOST_COSTS_LISTED = 7;
const MOST_OUTPUT_LISTED = 1000;

function showFindings({onShow, onPlace}) {
  const faultsFirst = [...data.findings].sort((a, b) => (a.kind === 'warning') - (b.kind === 'warning'));
  const cards = d3.select('#findings').selectAll('section').data(faultsFirst).join('section')
                    .attr('class', finding => `finding ${finding.kind}`);
  const headings = cards.append('h2').attr('tabindex', 0).text(finding => finding.message).on('click', onShow)
                       .on('keydown', finding => d3.event.key === 'Enter' && onShow(finding));
  headings.append('code').attr('class', 'quiet').text(finding => `${finding.kind}: ${finding.code}`);
  const details = cards.append('div').attr('class', 'details');
  const places = details.append('ol').selectAll('li').data(finding => finding.places).join('li').on('click', onPlace);
  places.append('span').attr('class', 'number').text((place, index) => index + 1);
  places.append('span').text(place => [place.who, lineOf(place)].filter(Boolean).join(', '));
  places.append('code').text(place => place.call);
  places.append('span').text(place => place.label);
  details.selectAll('p').data(finding => finding.notes).join('p').text(note => note);
  const fixes = details.filter(finding => finding.fix).append('p');
  fixes.append('strong').text('Try this: ');
  fixes.append('span').text(finding => finding.fix);
}

// Lights the line of `place`, or if that has none shows `fallback`. `blamed` lists the finding's places.
function showSource(place, fallback, blamed) {
  const {source = 0, line = 0} = (place?.line ? place : fallback) ?? {};
  const file = data.sources[source];
  const panel = d3.select('#source');
  d3.select('#source-name').text(file ? `${file.name}${file.lines.length ? '' : ' could not be read'}` : 'is unknown: compile with -g');
  if (!file) return;
  const numbers = d3.range(Math.max(1, line - SOURCE_LINES_AROUND), Math.min(file.lines.length, line + SOURCE_LINES_AROUND) + 1);
  const isBlamed = number => blamed.some(other => data.sources[other.source] === file && other.line === number);
  panel.selectAll('div').data(numbers).join('div').attr('data-line', number => number)
      .text(number => file.lines[number - 1])
      .classed('lit', number => number === place?.line).classed('blamed', isBlamed);
  const centre = panel.select(`[data-line="${line}"]`).node();
  if (centre) panel.node().scrollTop = centre.offsetTop - panel.node().clientHeight / 2;
}

function describeState(execution, rank, step) {
  const call = callAtStep(rank, step);
  if (!call) return {text: 'at the start'};
  const atEnd = step === execution.steps.length;
  if (call.kind === EXIT) return {text: execution.faulty && !rank.calls.some(other => other.origin.call === 'MPI_Finalize') ? 'has ended early' : 'has ended'};
  if (call.lastStep <= step) return {text: `${atEnd ? 'stopped' : 'running'} after ${nameAndLine(call)}`};
  const stuck = call.unfinished && execution.deadlocked;
  return {text: `${stuck ? 'stuck' : 'waiting'} in ${nameAndLine(call)}`, stuck};
}

// Requests that read alike are counted, not repeated.
function listPending(rank, step) {
  const counts = new Map();
  for (const request of rank.requests) {
    if (request.call.firstStep > step) break;
    const text = describePending(request, step);
    if (text) counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const lines = [...counts].map(([text, count]) => count > 1 ? `${formatCount(count)} \u00d7 ${text}` : text);
  const more = lines.length - MOST_PENDING_LISTED;
  return more > 0 ? [...lines.slice(0, MOST_PENDING_LISTED), `and ${formatCount(more)} more`] : lines;
}

function showRanks({execution, step, selected}, onPick) {
  const around = byId.left(execution.ranks, selected?.rank ?? 0);
  const first = Math.max(0, Math.min(around - 1, execution.ranks.length - MOST_RANKS_LISTED));
  const ranks = execution.ranks.slice(first, first + MOST_RANKS_LISTED);
  const partial = ranks.length < execution.ranks.length;
  d3.select('#ranks-note').text(partial ? `${ranks.length} of ${formatCount(data.ranks)}, around the selected one`
                                        : 'and their pending sends and receives');
  const rows = d3.select('#ranks').text('').selectAll('tr').data(ranks).join('tr')
                   .classed('lit', rank => rank.id === selected?.rank).on('click', rank => onPick(callAtStep(rank, step)));
  rows.append('th').text(rank => `rank ${rank.id}`);
  const cells = rows.append('td');
  cells.append('div').datum(rank => describeState(execution, rank, step))
      .text(state => state.text).classed('stuck', state => state.stuck);
  cells.append('ul').selectAll('li').data(rank => listPending(rank, step)).join('li').text(text => text);
}

// The calls in which the ranks spend most of their time, added up over all ranks.
function showCosts(execution, onPick) {
  const shown = execution.timed && !execution.deadlocked;
  d3.select('#costs-panel').attr('hidden', shown ? null : '');
  if (!shown) return;
  const start = execution.overview?.until ?? 0;
  const lengthOf = (from, to) => Math.max(0, to - Math.max(start, from));
  const costs = new Map();
  const computing = {name: 'computing', activity: 'computing', seconds: 0};
  for (const rank of execution.ranks) {
    computing.seconds += lengthOf(0, rank.last.ended);
    for (const call of rank.calls) {
      const seconds = lengthOf(call.began, call.ended);
      if (seconds === 0) continue;
      if (!costs.has(call.origin)) {
        costs.set(call.origin, {name: nameAndLine(call), activity: activityOf(execution, call), seconds: 0, call});
      }
      costs.get(call.origin).seconds += seconds;
      computing.seconds -= seconds;
    }
  }
  const all = [computing, ...costs.values()].sort((a, b) => b.seconds - a.seconds);
  const total = d3.sum(all, cost => cost.seconds) || 1;
  const share = cost => d3.format('.0%')(Math.max(0, cost.seconds) / total);
  d3.select('#costs-note').text(start ? `after ${formatSeconds(start)}` : '');
  const rows = d3.select('#costs').text('').selectAll('tr').data(all.slice(0, MOST_COSTS_LISTED)).join('tr')
                   .on('click', cost => onPick(cost.call));
  rows.append('th').text(share);
  rows.append('td').text(cost => cost.name).append('i').style('width', share)
      .style('background', cost => `var(--${cost.activity})`);
}

function offerOutputRanks(execution) {
  const printers = [...new Set(execution.outputs.map(call => call.rank))].sort(d3.ascending);
  d3.select('#output-rank').attr('hidden', printers.length ? null : '').selectAll('option').data(['', ...printers])
      .join('option').attr('value', rank => rank).text(rank => rank === '' ? 'all ranks' : `rank ${rank}`);
  d3.select('#output-rank').property('value', '');
}

// What is printed after the current step is faint.
function showOutput({execution, step}, onPick) {
  const wanted = d3.select('#output-rank').property('value');
  const all = execution.outputs.filter(call => wanted === '' || call.rank === Number(wanted));
  const printed = d3.sum(all, call => call.firstStep <= step);
  const first = Math.max(0, Math.min(printed - MOST_OUTPUT_LISTED / 2, all.length - MOST_OUTPUT_LISTED));
  const shown = all.slice(first, first + MOST_OUTPUT_LISTED);
  const panel = d3.select('#output');
  panel.selectAll('div').data(shown).join('div').order().attr('data-rank', call => `rank ${call.rank}`)
      .text(call => call.detail.text.replace(/\n$/, '') || ' ').on('click', onPick)
      .classed('error', call => call.detail.isError).classed('later', call => call.firstStep > step);
  const notes = [];
  if (!all.length) notes.push('Nothing was printed.');
  if (shown.length < all.length) notes.push('Only the output around this step is listed.');
  if (execution.outputCut) notes.push('Later output did not fit into this page.');
  panel.selectAll('p').data(notes).join('p').attr('class', 'quiet').text(note => note).raise();
}

// The panels of text: findings, source, where the ranks stand, and output.
'use strict';

const SOURCE_LINES_AROUND = 1000;
const MOST_RANKS_LISTED = 16;
const MOST_PENDING_LISTED = 8;
const MOST_OUTPUT_LISTED = 1000;

const MOST_FINDINGS_UNFOLDED = 4;

// For the mouse and the keyboard alike.
function actOnPress(selection, action) {
  selection.attr('tabindex', 0).on('click', action).on('keydown', datum => d3.event.key === 'Enter' && action(datum));
}

// Moves that panel only, never the page.
function scrollIntoPanel(panel, selector) {
  const [frame, node] = [panel.node(), panel.select(selector).node()];
  if (!node) return;
  const {top, height} = node.getBoundingClientRect();
  const offset = top - frame.getBoundingClientRect().top;
  const room = frame.clientHeight - height;
  const margin = Math.max(0, Math.min(2 * height, room / 4));
  if (offset < margin || offset > room - margin) frame.scrollTop += offset - Math.max(0, room / 2);
}

function showFindings({onShow, onPlace}) {
  const faultsFirst = [...data.findings].sort((a, b) => (a.kind === 'warning') - (b.kind === 'warning'));
  const cards = d3.select('#findings').classed('many', faultsFirst.length > MOST_FINDINGS_UNFOLDED)
                    .selectAll('section').data(faultsFirst).join('section').attr('class', finding => `finding ${finding.kind}`);
  const headings = cards.append('h2').text(finding => finding.message).call(actOnPress, onShow);
  headings.append('code').attr('class', 'quiet').text(finding => `${finding.kind}: ${finding.code}`);
  const details = cards.append('div').attr('class', 'details');
  const places = details.append('ol').selectAll('li').data(finding => finding.places).join('li').call(actOnPress, onPlace);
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
  d3.select('#selected-line').text(place?.line ? file.lines[line - 1]?.trim() : '');
  if (!file) return;
  const numbers = d3.range(Math.max(1, line - SOURCE_LINES_AROUND), Math.min(file.lines.length, line + SOURCE_LINES_AROUND) + 1);
  const isBlamed = number => blamed.some(other => data.sources[other.source] === file && other.line === number);
  panel.selectAll('div').data(numbers).join('div').attr('data-line', number => number)
      .text(number => file.lines[number - 1])
      .classed('lit', number => number === place?.line).classed('blamed', isBlamed);
  scrollIntoPanel(panel, `[data-line="${line}"]`);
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

function showRanks({execution, step, selected}, onRank) {
  const first = Math.max(0, Math.min((selected?.rank ?? 0) - MOST_RANKS_LISTED / 2, data.ranks - MOST_RANKS_LISTED));
  const ids = d3.range(first, Math.min(data.ranks, first + MOST_RANKS_LISTED));
  d3.select('#ranks-note').text(ids.length < data.ranks ? `${ids.length} of ${formatCount(data.ranks)}, around the selected one`
                                                        : 'and what they have pending');
  const rows = d3.select('#ranks').selectAll('tr').data(ids).join('tr').text('')
                   .classed('lit', id => id === selected?.rank).on('click', onRank);
  rows.append('th').text(id => `rank ${id}`);
  const cells = rows.append('td').datum(id => ({rank: execution.rankById.get(id)}));
  cells.append('div').datum(({rank}) => describeState(execution, rank, step))
      .text(state => state.text).classed('faulty', state => state.faulty);
  cells.append('ul').selectAll('li').data(({rank}) => rank ? listPending(rank, step) : []).join('li').text(text => text);
  scrollIntoPanel(d3.select('#ranks-frame'), '.lit');
}

function offerOutputRanks(execution) {
  const printers = [...new Set(execution.outputs.map(call => call.rank))].sort(d3.ascending);
  d3.select('#output-rank').attr('hidden', printers.length ? null : '').selectAll('option').data(['', ...printers])
      .join('option').attr('value', rank => rank).text(rank => rank === '' ? 'all ranks' : `rank ${rank}`);
  d3.select('#output-rank').property('value', '');
}

// What is printed after the current step is faint.
function showOutput({execution, step, selected}, onPick) {
  const wanted = d3.select('#output-rank').property('value');
  const all = execution.outputs.filter(call => wanted === '' || call.rank === Number(wanted));
  const printed = d3.sum(all, call => call.firstStep <= step);
  const first = Math.max(0, Math.min(printed - MOST_OUTPUT_LISTED / 2, all.length - MOST_OUTPUT_LISTED));
  const shown = all.slice(first, first + MOST_OUTPUT_LISTED);
  const panel = d3.select('#output');
  panel.selectAll('div').data(shown).join('div').order().attr('data-rank', call => `rank ${call.rank}`)
      .text(call => call.detail.text.replace(/\n$/, '') || ' ').on('click', onPick)
      .classed('error', call => call.detail.isError).classed('later', call => call.firstStep > step)
      .classed('lit', call => call === selected);
  scrollIntoPanel(panel, '.lit');
  const notes = [];
  if (!all.length) notes.push('Nothing was printed.');
  if (shown.length < all.length) notes.push('Only the output around this step is listed.');
  if (execution.outputCut) notes.push('Later output did not fit into this page.');
  panel.selectAll('p').data(notes).join('p').attr('class', 'quiet').text(note => note).raise();
}

// The page of an execution: which finding, timeline and step are shown, and the controls for them.
'use strict';

const MOST_MARKS_PER_PLACE = 8;
const NARROWEST_LOGICAL_STEP = 12;  // pixels; a fault that would be drawn smaller starts zoomed in on the end

const page = {executions: [], finding: null, axis: 'logical', timelines: [], active: null, lastLit: null};

// The call that a place of a finding means for one rank. Of several on that line, it is the one in which
// the rank reported the finding, or else the latest before that or before the end.
function callOfPlace(execution, finding, place, id) {
  const calls = execution.rankById.get(id)?.calls ?? [];
  const [blamed] = finding.places;
  const isAt = ({source, line}) => call => line && call?.origin.line === line && call.origin.source === source;
  // Arguments are checked before a call, and what it received after.
  const neighbours = at => [calls[at + 1], calls[at - 1]].filter(isAt(blamed));
  const reports = execution.reports.filter(call => call.rank === id && call.detail === finding.code).map(call => calls.indexOf(call));
  const at = reports.find(index => neighbours(index).length) ?? reports[0];
  if (at === undefined) return place === blamed && finding.kind === 'crash' ? calls.at(-1) : calls.findLast(isAt(place));
  if (place !== blamed) return calls.slice(0, at).findLast(isAt(place));
  return neighbours(at).length === 1 ? neighbours(at)[0] : calls[at];
}

function marksOf(execution, finding) {
  const marks = execution.choices.filter(choice => choice.call).map(
      ({call}) => ({call, style: 'choice', text: `\u25c6 ${execution.choices.length > 1 ? 'choice' : 'decisive choice'}`}));
  finding?.places.forEach((place, index) => {
    if (data.ranks > 64 && place.ranks.length > MOST_MARKS_PER_PLACE) return;
    for (const id of place.ranks) {
      const call = callOfPlace(execution, finding, place, id);
      const fatal = index === 0 && finding.kind === 'crash';
      if (fatal && call) marks.push({call, style: 'fatal', text: `\u2716 crash${place.line ? ` at ${lineOf(place)}` : ''}`});
      else if (call) marks.push({call, style: 'place', text: `${index + 1}`});
    }
  });
  return marks;
}

function addTimeline(execution, finding, compared) {
  if (execution.axis !== page.axis) layOut(execution, page.axis);
  const row = execution.axis === 'logical' && execution.end > 20 && !compared ? 130 : 84;
  const height = Math.min(compared ? 280 : 460, data.ranks * row);
  const timeline = new Timeline(d3.select('#timelines'), execution, {height, onPick: pick});
  timeline.waits = finding?.waits ?? [];
  timeline.marks = marksOf(execution, finding);
  if (compared) {
    const title = execution.faulty ? 'This schedule fails.' : 'This schedule passes.';
    timeline.caption.append('strong').classed('faulty', execution.faulty).text(title);
  }
  timeline.caption.selectAll('span').data(execution.choices.slice(0, 4)).join('span').text(({text}) => `\u25c6 ${text}. `);
  return timeline;
}

function showScene() {
  const {finding} = page;
  const shown = [finding?.execution ?? 0, finding?.contrast].map(index => page.executions[index]).filter(Boolean);
  const timed = shown.every(execution => execution.timed);
  if (!timed) page.axis = 'logical';
  d3.selectAll('.finding').classed('shown', other => other === finding);
  d3.select('#axis-time').property('disabled', !timed).attr('title', timed ? null : 'Only "mpisim run" simulates time');
  for (const axis of ['logical', 'time']) d3.select(`#axis-${axis}`).attr('aria-pressed', page.axis === axis);

  d3.select('#timelines').text('');
  const isItsOwn = finding?.execution !== null;
  page.timelines = shown.map((execution, index) => addTimeline(execution, index === 0 && isItsOwn ? finding : null, shown.length > 1));
  if (!isItsOwn) page.timelines[0].caption.text('The schedule of this finding is not in the page. Replay it with --html.');
  d3.select('#timelines').classed('beside', shown.length > 1 && shown.every(({end}) => end * 150 < innerWidth));
  for (const timeline of page.timelines) {
    timeline.measure();
    const {end, faulty} = timeline.execution;
    if (faulty && page.axis === 'logical' && end * NARROWEST_LOGICAL_STEP > timeline.width) {
      timeline.x.domain([Math.max(0, end * (1 - TAIL_SHARE) - 20), end]);
    }
    timeline.draw();
  }
  page.active = null;
  activate(page.timelines[0]);
  showWaits(finding, isItsOwn ? shown[0] : null, call => select(page.timelines[0], call));
  if (finding?.places.length) showPlace(finding.places[0]);
  else refresh();
}

function activate(timeline) {
  if (timeline === page.active) return;
  page.active = timeline;
  for (const other of page.timelines) other.root.classed('active', other === timeline);
  offerOutputRanks(timeline.execution);
  showTraffic(timeline.execution);
  showCosts(timeline.execution, call => pick(timeline, call));
}

function refresh(place = page.active.selected?.origin) {
  const timeline = page.active;
  const {execution, step, selected} = timeline;
  const time = page.axis === 'time' ? `, ${formatSeconds(execution.steps[step - 1]?.x ?? 0)}` : '';
  d3.select('#slider').attr('max', execution.steps.length).property('value', step);
  d3.select('#position').text(`step ${formatCount(step)} of ${formatCount(execution.steps.length)}${time}`);
  d3.select('#selection').text(selected ? describeCall(execution, selected) : 'Click a call, or step with the arrow keys.');
  timeline.drawCursor();
  if (place?.line) page.lastLit = place;
  showSource(place, page.lastLit ?? execution.origins.find(origin => origin.line), page.finding?.places ?? []);
  showRanks(timeline, call => select(timeline, call));
  showOutput(timeline, call => pick(timeline, call));
}

// Selects a call without changing the step.
function select(timeline, call, place) {
  activate(timeline);
  timeline.selected = call ?? null;
  if (call) timeline.reveal(call.left, call.rank);
  refresh(place);
}

function showPlace(place) {
  const [timeline] = page.timelines;
  const isItsOwn = page.finding.execution !== null;
  select(timeline, isItsOwn ? callOfPlace(timeline.execution, page.finding, place, place.ranks[0]) : null, place);
}

// Selects a call and goes to the step at which it begins; for one that never returns, to the end.
function pick(timeline, call) {
  activate(timeline);
  timeline.selected = call;
  if (call) timeline.step = call.unfinished ? timeline.execution.steps.length : call.firstStep;
  refresh();
}

function goTo(step) {
  const timeline = page.active;
  const {steps} = timeline.execution;
  timeline.step = Math.max(0, Math.min(steps.length, step));
  const moment = steps[timeline.step - 1];
  timeline.selected = moment?.call ?? null;
  timeline.reveal(moment?.x ?? 0, moment?.call.rank ?? 0);
  refresh();
}

function stepBy(direction, withinRank) {
  const {execution: {steps}, step, selected} = page.active;
  let next = step + direction;
  while (withinRank && selected && steps[next - 1] && steps[next - 1].call.rank !== selected.rank) next += direction;
  if (!withinRank || steps[next - 1]) goTo(next);
}

function setAxis(axis) {
  page.axis = axis;
  showScene();
}

function setUpControls() {
  const zoomBy = factor => page.timelines.forEach(timeline => timeline.zoomAroundSelection(factor));
  const showAll = () => page.timelines.forEach(timeline => timeline.showAll());
  const buttons = {
    'axis-logical': () => setAxis('logical'),
    'axis-time': () => setAxis('time'),
    'zoom-in': () => zoomBy(2),
    'zoom-out': () => zoomBy(0.5),
    'zoom-all': showAll,
    'back': () => stepBy(-1),
    'forward': () => stepBy(1),
  };
  for (const [id, action] of Object.entries(buttons)) d3.select(`#${id}`).on('click', action);
  const keys = {
    'ArrowLeft': event => stepBy(-1, event.shiftKey),
    'ArrowRight': event => stepBy(1, event.shiftKey),
    'Home': () => goTo(0),
    'End': () => goTo(Infinity),
    '+': () => zoomBy(2),
    '=': () => zoomBy(2),
    '-': () => zoomBy(0.5),
    '0': showAll,
  };
  addEventListener('keydown', event => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.target.tagName === 'SELECT') return;
    event.preventDefault();
    keys[event.key](event);
  });
  d3.select('#slider').on('input', () => goTo(d3.event.target.valueAsNumber));
  d3.select('#output-rank').on('change', () => refresh());
  d3.select('#traffic-unit').on('change', () => showTraffic(page.active.execution));
}

async function start() {
  const redraw = () => page.timelines.forEach(timeline => timeline.draw());
  setUpTheme(redraw);
  setTitle(data.title);
  d3.select('#verdict').classed(data.verdict, true).text(data.verdict);
  d3.select('#summary').text(data.summary);
  d3.select('#remarks').selectAll('li').data(data.remarks).join('li').text(remark => remark);
  page.executions = await Promise.all(data.executions.map(loadExecution));
  // A deadlock is what the picture explains best.
  page.finding = data.findings.find(finding => finding.kind === 'deadlock' && finding.execution === 0) ??
      data.findings.find(finding => finding.kind !== 'warning') ?? data.findings[0] ?? null;
  page.axis = page.executions[0].faulty ? 'logical' : 'time';
  showFindings({
    onShow: finding => {
      page.finding = finding;
      showScene();
    },
    onPlace: showPlace,
  });
  showScene();
  setUpControls();
  addEventListener('resize', redraw);
}

const started = start();

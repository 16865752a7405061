// The page of an execution: which finding, timeline and step are shown, and the controls for them.
'use strict';

const NARROWEST_LOGICAL_STEP = 12;  // pixels; a fault that would be drawn smaller starts zoomed in on the end
const NARROWEST_STEP_BESIDE = 48;  // pixels

const page = {executions: [], finding: null, axis: 'logical', timelines: [], active: null, lastLit: null};

function addTimeline(execution, finding, compared) {
  const row = execution.axis === 'logical' && execution.end > 20 && !compared ? 130 : 84;
  const height = Math.min(compared ? 280 : 460, data.ranks * row);
  const timeline = new Timeline(d3.select('#timelines'), execution, {
    height,
    onPick: ({call, message}) => pick(timeline, call, message),
    onFocus: () => {
      activate(timeline);
      refresh();
    },
  });
  timeline.waits = finding?.waits ?? [];
  timeline.marks = marksOf(execution, finding);
  if (compared) {
    const title = execution.faulty ? 'This schedule fails.' : 'This schedule passes.';
    timeline.caption.append('strong').classed('faulty', execution.faulty).text(title);
  }
  timeline.caption.selectAll('span').data(execution.choices.slice(0, 4)).join('span').text(({text}) => `\u25c6 ${text}. `);
  return timeline;
}

function buildTimelines() {
  const {finding} = page;
  const shown = [finding?.execution ?? 0, finding?.contrast].map(index => page.executions[index]).filter(Boolean);
  const timed = shown.every(execution => execution.timed);
  if (!timed) page.axis = 'logical';
  d3.selectAll('.finding').classed('shown', other => other === finding);
  d3.select('#axis-time').property('disabled', !timed).attr('title', timed ? null : 'Only "mpisim run" simulates time');
  for (const axis of ['logical', 'time']) d3.select(`#axis-${axis}`).attr('aria-pressed', page.axis === axis);

  for (const execution of shown) if (execution.axis !== page.axis) layOut(execution, page.axis);
  const frame = d3.select('#timelines').text('');
  const isItsOwn = finding?.execution !== null;
  page.timelines = shown.map((execution, index) => addTimeline(execution, index === 0 && isItsOwn ? finding : null, shown.length > 1));
  if (!isItsOwn) page.timelines[0].caption.text('The schedule of this finding is not in the page. Replay it with --html.');
  frame.classed('beside', shown.length > 1 && shown.every(({end}) => 2 * (end * NARROWEST_STEP_BESIDE + MARGIN.left) < frame.node().clientWidth));
  for (const timeline of page.timelines) {
    timeline.measure();
    const {end, faulty} = timeline.execution;
    if (faulty && page.axis === 'logical' && end * NARROWEST_LOGICAL_STEP > timeline.width) {
      timeline.x.domain([Math.max(0, end * (1 - TAIL_SHARE) - 20), end]);
    }
    timeline.draw();
  }
  page.active = null;
  showWaits(finding, isItsOwn ? shown[0] : null, call => select(page.timelines[0], call));
}

function showFinding(finding) {
  page.finding = finding;
  buildTimelines();
  if (finding?.places.length) showPlace(finding.places[0]);
  else select(page.timelines[0], finding && page.timelines[0].execution.choices[0]?.call);
}

function activate(timeline) {
  if (timeline === page.active) return;
  page.active = timeline;
  for (const other of page.timelines) other.root.classed('active', other === timeline);
  offerOutputRanks(timeline.execution);
  showTraffic(timeline.execution);
  showCosts(timeline.execution, call => pick(timeline, call));
  showRankTimes(timeline.execution, selectRank);
  showThreadTimes(timeline.execution, selectRank);
}

function refresh() {
  const timeline = page.active;
  const {execution, step, selected, message, place} = timeline;
  const time = page.axis === 'time' ? `, ${formatSeconds(execution.steps[step - 1]?.x ?? 0)}` : '';
  d3.select('#slider').attr('max', execution.steps.length).property('value', step);
  d3.select('#position').text(`step ${formatCount(step)} of ${formatCount(execution.steps.length)}${time}`);
  d3.select('#selection').text(timeline.describe(selected, message) || 'Click a call or a message, or step with the arrow keys.');
  timeline.drawCursor();
  if (place?.line) page.lastLit = place;
  showSource(place, page.lastLit ?? execution.origins.find(origin => origin.line), page.finding?.places ?? []);
  showRanks(timeline, selectRank);
  showOutput(timeline, call => pick(timeline, call));
}

// Selects a call without changing the step.
function select(timeline, call, {message = null, place = (message?.call ?? call)?.origin} = {}) {
  activate(timeline);
  Object.assign(timeline, {selected: call ?? null, message, place});
  if (call) timeline.reveal(call);
  refresh();
}

function showPlace(place) {
  const [timeline] = page.timelines;
  const call = timeline.execution.callsOfPlace.get(place)?.[0];
  // So that stepping back and on returns to it.
  if (call && isFatal(call)) timeline.step = call.firstStep;
  select(timeline, call, {place});
}

// It stands for all the calls on that line, so the longest of those is selected.
function showLineOfPath(line) {
  const timeline = page.active;
  const calls = timeline.execution.ranks.filter(({id}) => line.rank === null || id === line.rank)
                    .flatMap(rank => rank.calls.filter(standsAt(line)));
  select(timeline, calls[d3.scan(calls, (a, b) => b.ended - b.began - (a.ended - a.began))], {place: line});
}

function selectRank(id) {
  const timeline = page.active;
  const rank = timeline.execution.rankById.get(id);
  if (rank) select(timeline, callAtStep(rank, timeline.step) ?? rank.calls[0]);
}

function selectNeighbour(direction) {
  const {execution: {ranks}, selected} = page.active;
  selectRank(ranks[selected ? byId.left(ranks, selected.rank) + direction : 0]?.id);
}

// After the last of the selected call's messages comes the call itself again.
function selectNextMessage() {
  const {selected, message} = page.active;
  const messages = selected ? messagesOf(selected) : [];
  select(page.active, selected, {message: messages[messages.indexOf(message) + 1]});
}

// Selects a call and goes to the step at which it begins; for one that never returns, to the end.
function pick(timeline, call, message) {
  const step = message?.match ? message.match.completedBy.lastStep : call?.firstStep;
  if (call) timeline.step = call.unfinished ? timeline.execution.steps.length : Math.min(step, timeline.execution.steps.length);
  select(timeline, call, {message});
}

function goTo(step) {
  const timeline = page.active;
  const {steps} = timeline.execution;
  timeline.step = Math.max(0, Math.min(steps.length, step));
  const moment = steps[timeline.step - 1];
  timeline.revealPoint(moment?.x ?? 0, moment?.call.rank ?? 0);
  select(timeline, moment?.call);
}

function stepBy(direction, withinRank) {
  const {execution: {steps}, step, selected} = page.active;
  let next = step + direction;
  while (withinRank && selected && steps[next - 1] && steps[next - 1].call.rank !== selected.rank) next += direction;
  if (!withinRank || steps[next - 1]) goTo(next);
}

// The two axes put the steps in different orders, so it is the moment that is kept, and not its number.
function setAxis(axis) {
  const before = page.timelines.map(timeline => {
    const {execution: {steps}, step} = timeline;
    return {timeline, moment: steps[step - 1], atEnd: step === steps.length, active: timeline === page.active};
  });
  page.axis = axis;
  buildTimelines();
  for (const {timeline: old, moment, atEnd} of before.sort((a, b) => a.active - b.active)) {
    const timeline = page.timelines.find(({execution}) => execution === old.execution);
    if (!atEnd) timeline.step = moment?.call[moment.isEnd ? 'lastStep' : 'firstStep'] ?? 0;
    timeline.y.domain(old.y.domain());
    timeline.draw();
    select(timeline, old.selected, old);
  }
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
    'm': selectNextMessage,
  };
  // Elsewhere these scroll the page.
  const timelineKeys = {'ArrowUp': () => selectNeighbour(-1), 'ArrowDown': () => selectNeighbour(1)};
  addEventListener('keydown', event => {
    const action = keys[event.key] ?? (event.target.matches('.timeline') ? timelineKeys[event.key] : null);
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches('select, .scroll')) return;
    event.preventDefault();
    action(event);
  });
  // Whoever has picked a row with the mouse goes on stepping from there.
  d3.selectAll('.scroll:not(#source)').on('click', () => page.active.root.node().focus({preventScroll: true}));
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
  page.executions.forEach((execution, index) => tieFindings(execution, data.findings.filter(finding => finding.execution === index)));
  page.axis = page.executions[0].faulty ? 'logical' : 'time';
  showFindings({onShow: showFinding, onPlace: showPlace});
  showProfile(data.profile, showLineOfPath);
  // A deadlock is what the picture explains best.
  showFinding(data.findings.find(finding => finding.kind === 'deadlock' && finding.execution === 0) ??
              data.findings.find(finding => finding.kind !== 'warning') ?? data.findings[0] ?? null);
  setUpControls();
  addEventListener('resize', redraw);
}

const started = start();

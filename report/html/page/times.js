// The panels on a run's time: why it takes as long as it does, in which calls, and in which ranks.
'use strict';

const MOST_COSTS_LISTED = 7;
const LEAST_SHARE_SHOWN = 0.005;
const COLOUR_OF_CAUSE = {computing: 'computing', memory: 'accent', imbalance: 'gathering', latency: 'waiting', bandwidth: 'good',
                         sleeping: 'sleeping'};

// A part is {share, colour}, with the name of a colour.
function appendBar(cells, partsOf) {
  cells.append('span').attr('class', 'bar').selectAll('i').data(partsOf).join('i')
      .style('width', part => `${100 * part.share}%`).style('background', part => `var(--${part.colour})`);
}

function describeLineOfPath(line, parts) {
  const call = line.call ? [line.call, lineOf(line)].filter(Boolean).join(' at ') : 'the end';
  const who = line.rank === null ? '' : ` on rank ${line.rank}`;
  const [{name}] = parts;
  if (name === 'sleeping') return `sleeping${who}`;
  return name === 'computing' ? `computing${who} before ${call}` : `${name} in ${call}`;
}

function showProfile(profile, onLine) {
  d3.select('#profile').attr('hidden', profile ? null : '');
  if (!profile) return;
  const whole = d3.sum(profile.causes, cause => cause.seconds);
  const largestFirst = parts => parts.map(part => ({...part, share: part.seconds / whole, colour: COLOUR_OF_CAUSE[part.name]}))
                                    .filter(({share}) => share >= LEAST_SHARE_SHOWN).sort((a, b) => b.share - a.share);
  const inWords = ({name, share}) => `${name} ${formatShare(share)}`;
  const causes = largestFirst(profile.causes);
  d3.select('#profile-time').text(briefSeconds(whole));
  appendBar(d3.select('#causes-bar'), causes);
  const items = d3.select('#causes').selectAll('li').data(causes).join('li');
  items.append('i').style('background', ({colour}) => `var(--${colour})`);
  items.append('span').text(inWords);
  d3.select('#advice').text(profile.needsAdvice ? causes.find(cause => cause.advice).advice : '');

  const partsOf = line => largestFirst(Object.entries(line.seconds).map(([name, seconds]) => ({name, seconds})));
  const rows = d3.select('#path').selectAll('tr').data(profile.path.filter(line => partsOf(line).length)).join('tr')
                   .attr('title', line => partsOf(line).map(inWords).join(', ')).call(actOnPress, onLine);
  rows.append('th').text(line => formatShare(d3.sum(Object.values(line.seconds)) / whole));
  appendBar(rows.append('td').text(line => describeLineOfPath(line, partsOf(line))), partsOf);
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
      const key = call.origin.call ? call.origin : call.kind;
      if (!costs.has(key)) {
        costs.set(key, {name: nameAndLine(call), activity: activityOf(execution, call) ?? 'waiting', seconds: 0, call});
      }
      costs.get(key).seconds += seconds;
      computing.seconds -= seconds;
    }
  }
  const all = [computing, ...costs.values()].sort((a, b) => b.seconds - a.seconds);
  const total = d3.sum(all, cost => cost.seconds) || 1;
  const shareOf = cost => Math.max(0, cost.seconds) / total;
  d3.select('#costs-note').text(start ? `after ${formatSeconds(start)}` : '');
  const rows = d3.select('#costs').text('').selectAll('tr').data(all.slice(0, MOST_COSTS_LISTED)).join('tr');
  rows.filter(cost => cost.call).call(actOnPress, cost => onPick(cost.call));
  rows.append('th').text(cost => formatShare(shareOf(cost)));
  appendBar(rows.append('td').text(cost => cost.name), cost => [{share: shareOf(cost), colour: cost.activity}]);
}

function showRankTimes({timed, rankTimes: {ranksPerRow, rows: times}}, onRank) {
  d3.select('#rank-times-panel').attr('hidden', timed ? null : '');
  if (!timed) return;
  const all = times.map(([alive, waiting, sleeping, memory], index) => ({index, alive, waiting, sleeping, memory}));
  const longest = d3.max(all, row => row.alive) || 1;
  const [least, most] = [1, -1].map(sign => all[d3.scan(all, (a, b) => sign * (a.waiting - b.waiting))]);
  const nameOfRow = ({index}) => nameOfGroup(index, ranksPerRow);
  const extremes = most.waiting > least.waiting ? `Most waiting: ${nameOfRow(most)}. Least: ${nameOfRow(least)}.` : '';
  d3.select('#rank-times-note').text(extremes + (ranksPerRow > 1 ? ' A row is the average of its ranks.' : ''));
  const rows = d3.select('#rank-times').text('').selectAll('tr').data(all).join('tr').on('click', row => onRank(row.index * ranksPerRow));
  rows.append('th').text(nameOfRow);
  appendBar(rows.append('td'), ({alive, waiting, sleeping, memory}) => Object.entries(
      {computing: alive - waiting - sleeping - memory, [COLOUR_OF_CAUSE.memory]: memory, waiting, sleeping})
      .map(([colour, seconds]) => ({colour, share: Math.max(0, seconds) / longest})));
  rows.append('td').text(row => briefSeconds(row.waiting));
  rows.append('td').text(row => formatShare(row.waiting / (row.alive || 1)));
}

function showThreadTimes({threadTimes: {threads, rows: times}}, onRank) {
  d3.select('#thread-times-panel').attr('hidden', threads ? null : '');
  const all = times.map(([rank, thread, [, computing, waiting, gathering, sleeping]]) =>
      ({rank, thread, parts: {computing, waiting, gathering, sleeping}, active: computing + waiting + gathering + sleeping}));
  const longest = d3.max(all, row => row.active) || 1;
  d3.select('#thread-times-note').text(
      'While a rank has several threads, each computes, waits in MPI, waits for other threads or sleeps, in that order here.' +
      (threads > all.length ? ` These are the first ${formatCount(all.length)} of ${formatCount(threads)} threads.` : ''));
  const rows = d3.select('#thread-times').text('').selectAll('tr').data(all).join('tr').on('click', row => onRank(row.rank));
  rows.append('th').text(({rank, thread}) => `rank ${rank}, thread ${thread}`);
  appendBar(rows.append('td'), ({parts}) => Object.entries(parts).map(([colour, seconds]) => ({colour, share: seconds / longest})));
  rows.append('td').text(row => briefSeconds(row.parts.computing));
  rows.append('td').text(row => formatShare(row.parts.computing / (row.active || 1)));
}

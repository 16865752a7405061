// Ties the places of findings to the calls of an execution. The recording tells in which rank and when a finding was
// reported, and the finding tells at which line.
'use strict';

const MOST_MARKS_PER_PLACE = 8;

const originOf = ({source, line, call}) => ({source, line, call: call.replace(/\(.*/s, '')});

function standsAt(place) {
  const {source, line, call: name} = originOf(place);
  return call => Boolean(call) && (line ? call.origin.line === line && call.origin.source === source : call.origin.call === name);
}

// Before the call at `index`, or at the end.
function insertCall(execution, rank, index, kind, origin) {
  const next = rank.calls[index];
  const call = new Call(kind, rank.id, origin, next?.began ?? rank.last?.ended ?? 0, next?.firstEvent ?? execution.keptCount);
  rank.calls.splice(index, 0, call);
  return call;
}

function rankWithId(execution, id) {
  if (!execution.rankById.has(id)) {
    execution.rankById.set(id, new Rank(id));
    execution.ranks.splice(byId.left(execution.ranks, id), 0, execution.rankById.get(id));
  }
  return execution.rankById.get(id);
}

// A signal leaves no more in the recording than the rank's end, nor does an error that another rank has reported already.
function addLastReports(execution, finding) {
  for (const id of finding.places[0]?.ranks ?? []) {
    const calls = execution.rankById.get(id)?.calls ?? [];
    const index = calls.length - (calls.at(-1)?.kind === EXIT ? 1 : 0);
    const endedEarly = index < calls.length && !calls.some(isFinalize) && calls[index - 1]?.kind !== FINDING;
    const isReported = calls.some(call => call.kind === FINDING && call.detail === finding.code);
    if (isReported || calls.at(-1)?.unfinished || !(endedEarly || finding.kind === 'crash')) continue;
    const report = insertCall(execution, rankWithId(execution, id), index, FINDING, originOf(finding.places[0]));
    execution.reports.push(Object.assign(report, {detail: finding.code}));
  }
}

function explainReport(execution, report, findings) {
  const candidates = findings.filter(finding => finding.code === report.detail)
                         .flatMap(finding => finding.places.map(place => ({finding, place})));
  const own = candidates.filter(({place}) => place.ranks.includes(report.rank));
  const {finding, place} = own.find(each => standsAt(each.place)(report)) ?? own[0] ?? candidates[0] ?? {};
  if (!finding) return;
  report.origin = originOf(place);
  const {calls} = execution.rankById.get(report.rank);
  const isLast = calls.at(calls.at(-1).kind === EXIT ? -2 : -1) === report;
  const stopsAtError = finding.kind === 'error' && finding.code !== 'missing-finalize' && !calls.some(isFinalize);
  const fatal = isLast && (finding.kind === 'crash' || stopsAtError);
  if (fatal && calls.at(-1) !== report) calls.pop();
  report.verdict = {finding, fatal};
}

// Of several calls on the place's line, it is the one next to the report, or else the latest before that.
function recordedCallOf(rank, finding, place, report) {
  const isThere = call => call?.kind !== FINDING && standsAt(place)(call);
  if (finding.kind === 'deadlock' && isThere(rank.blocked)) return rank.blocked;
  const isItsReport = report?.rank === rank.id && place === finding.places.find(({ranks}) => ranks.includes(rank.id));
  if (isItsReport) {
    // Arguments are checked before a call, and what it received after.
    const at = rank.calls.indexOf(report);
    const neighbours = [rank.calls[at + 1], rank.calls[at - 1]].filter(isThere);
    if (report.verdict.fatal || neighbours.length === 2) return report;
    if (neighbours.length) return neighbours[0];
  }
  const earlier = rank.calls.findLast(call => isThere(call) && !(call.firstEvent > report?.firstEvent));
  return earlier ?? (isItsReport && place === finding.places[0] ? report : rank.calls.find(isThere));
}

// For what the recording does not hold, such as a put or a store: the latest gap before the report into which its line fits.
function inferredCallOf(execution, rank, place, report) {
  const {calls} = rank;
  const isTooLate = call => call.firstEvent >= report?.firstEvent || call.unfinished || call.kind === EXIT || isFatal(call);
  const lineAt = index => calls[index]?.kind !== FINDING && calls[index]?.origin.source === place.source ? calls[index].origin.line : undefined;
  const fitsBefore = index => {
    const [above, below] = [index ? lineAt(index - 1) : 0, lineAt(index) ?? Infinity];
    const [follows, precedes] = [place.line >= above, place.line <= below];
    return below < above ? follows || precedes : follows && precedes;
  };
  const limit = calls.some(isTooLate) ? calls.findIndex(isTooLate) : calls.length;
  return insertCall(execution, rank, d3.range(limit + 1).findLast(fitsBefore) ?? limit, INFERRED, originOf(place));
}

// Fills `execution.callsOfPlace`. Call before the execution is laid out.
function tieFindings(execution, shownFindings) {
  const keyOf = ({code, places}) => JSON.stringify([code, places[0]?.source, places[0]?.line]);
  const shownKeys = new Set(shownFindings.map(keyOf));
  const findings = [...shownFindings, ...execution.findings.filter(finding => !shownKeys.has(keyOf(finding)))];
  for (const kind of ['crash', 'error']) {
    for (const finding of findings) if (finding.kind === kind) addLastReports(execution, finding);
  }
  for (const report of execution.reports) explainReport(execution, report, findings);
  execution.callsOfPlace = new Map();
  for (const finding of shownFindings) {
    const reports = execution.reports.filter(report => report.verdict?.finding === finding);
    for (const place of finding.places) {
      const crowded = data.ranks > 64 && place.ranks.length > MOST_MARKS_PER_PLACE;
      const callIn = id => {
        const report = reports.find(({rank}) => rank === id) ?? reports[0];
        const rank = execution.rankById.get(id);
        const recorded = rank && recordedCallOf(rank, finding, place, report);
        return recorded ?? (execution.startCut ? null : inferredCallOf(execution, rankWithId(execution, id), place, report));
      };
      execution.callsOfPlace.set(place, place.ranks.slice(0, crowded ? 1 : undefined).map(callIn).filter(Boolean));
    }
  }
}

function marksOf(execution, finding) {
  const choices = execution.choices.filter(choice => choice.call).map(
      ({call}) => ({call, style: 'choice', text: `\u25c6 ${execution.choices.length > 1 ? 'choice' : 'decisive choice'}`}));
  const places = (finding?.places ?? []).flatMap((place, index) => execution.callsOfPlace.get(place).map(call => {
    if (index > 0 || finding.kind !== 'crash') return {call, style: 'place', text: `${index + 1}`};
    return {call, style: 'fatal', text: `\u2716 crash${place.line ? ` at ${lineOf(place)}` : ''}`};
  }));
  return [...choices, ...places];
}

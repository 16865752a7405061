// Calls and requests in words.
'use strict';

function lineOf({source, line}) {
  if (!line) return '';
  return data.sources.length > 1 ? `${data.sources[source].name.split('/').pop()}:${line}` : `line ${line}`;
}

function nameOf(call) {
  if (call.kind === SLEEP) return 'sleep';
  if (call.kind === OUTPUT) return 'print';
  if (call.kind === EXIT) return 'exit';
  return call.kind === FINDING ? `mpisim reports ${call.detail}` : call.origin.call;
}

function nameAndLine(call) {
  const line = lineOf(call.origin);
  return line ? `${nameOf(call)} at ${line}` : nameOf(call);
}

// What may be written on a call's bar, the longest first.
function labelsOf(call, neverReturns) {
  const name = nameOf(call).replace(/^MPI_/, '');
  if (call.kind === SLEEP) return [`sleep ${formatSeconds(call.detail)}`, name];
  const only = call.posted.length === 1 && !call.origin.usesProtocol ? call.posted[0] : {};
  let full = name;
  if (only.kind === SEND) full += ` to ${only.peer}`;
  if (only.kind === RECEIVE) full += ` from ${only.peer === ANY_SOURCE ? 'any' : only.peer}`;
  const placed = call.origin.line ? `${full}, ${lineOf(call.origin)}` : full;
  const labels = [placed, full, name];
  return neverReturns ? [`${placed}: waits for ever`, ...labels] : labels;
}

function describeRanks(ids) {
  const total = ids.length;
  const shown = ids.slice(0, 6);
  if (total > shown.length) return `ranks ${shown.join(', ')} and ${formatCount(total - shown.length)} more`;
  return `${total === 1 ? 'rank' : 'ranks'} ${shown.join(', ')}`;
}

function describeRequest(request) {
  const tag = request.tag === ANY_TAG ? 'any tag' : `tag ${request.tag}`;
  if (request.kind === SEND) return `send of ${formatBytes(request.bytes)} to rank ${request.peer}, ${tag}`;
  if (request.kind === COLLECTIVE) return request.call.origin.call;
  return `receive from ${request.peer === ANY_SOURCE ? 'any rank' : `rank ${request.peer}`}, ${tag}`;
}

function describeOutcome(request) {
  if (request.kind === COLLECTIVE && !request.isHalfKnown) {
    const others = request.meeting.members.length - 1;
    return `collective joined by ${others ? plural(others, 'other rank') : 'no other rank'}`;
  }
  const {match} = request;
  if (!match) return describeRequest(request);
  if (request.kind === SEND) return `${describeRequest(request)}, taken by ${nameAndLine(match.call)}`;
  return `${describeRequest(request)}, got ${formatBytes(match.bytes)} from rank ${match.call.rank}'s ` +
      nameAndLine(match.call);
}

function describeCall(execution, call) {
  const parts = [];
  if (call.kind === OUTPUT) parts.push(call.detail.text.slice(0, 200));
  const requests = [...new Set([...call.posted, ...call.completed])].filter(request => !request.isProtocol);
  parts.push(...requests.slice(0, 4).map(describeOutcome));
  if (requests.length > 4) parts.push(`${formatCount(requests.length - 4)} more requests`);
  if (call.unfinished) parts.push(execution.deadlocked ? 'never returns' : 'had not returned when the run ended');
  if (execution.timed) {
    const length = call.ended > call.began && !call.unfinished ? ` for ${formatSeconds(call.ended - call.began)}` : '';
    parts.push(`at ${formatSeconds(call.began)}${length}`);
  }
  return `Rank ${call.rank}, ${nameAndLine(call)}${parts.length ? ': ' : ''}${parts.join('; ')}`;
}

// What a request is still short of at `step`, or null if it is over.
function describePending(request, step) {
  const {match, meeting, completedBy, isHalfKnown} = request;
  if (request.isProtocol) return null;
  const open = !(completedBy?.lastStep <= step);
  const origin = request.call.origin.line ? ` (${lineOf(request.call.origin)})` : '';
  if (request.kind === SEND) {
    const received = match ? match.completedBy.lastStep <= step : isHalfKnown;
    if (received && !(open && completedBy)) return null;
    return `${describeRequest(request)}${origin}${received ? '' : ': not received yet'}`;
  }
  if (!open) return null;
  if (!meeting || isHalfKnown) return describeRequest(request) + origin;
  const others = meeting.members.filter(other => other !== request && other.call.firstStep <= step);
  const company = others.length ? describeRanks(others.map(other => other.call.rank).sort(d3.ascending)) : 'no other rank';
  return `${describeRequest(request)}${origin}: joined by ${company}`;
}

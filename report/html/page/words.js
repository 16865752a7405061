// Calls and requests in words.
'use strict';

function lineOf({source, line}) {
  if (!line) return '';
  return data.sources.length > 1 ? `${data.sources[source].name.split('/').pop()}:${line}` : `line ${line}`;
}

const exactBytes = bytes => plural(bytes, 'byte');

function nameOfGroup(index, ranksPerGroup) {
  if (ranksPerGroup === 1) return `rank ${index}`;
  return `ranks ${index * ranksPerGroup} to ${Math.min(data.ranks, (index + 1) * ranksPerGroup) - 1}`;
}

function nameOf(call) {
  if (call.kind === SLEEP) return 'sleep';
  if (call.kind === OUTPUT) return 'print';
  if (call.kind === EXIT) return 'exit';
  if (call.kind === OVERHEAD) return 'taking in a message';
  if (call.kind !== FINDING) return call.origin.call || 'code';
  return isFatal(call) ? call.origin.call || call.detail : `report of ${call.detail}`;
}

function nameAndLine(call) {
  const line = lineOf(call.origin);
  return line ? `${nameOf(call)} at ${line}` : nameOf(call);
}

// What may be written on a call's bar, the longest first.
function labelsOf(execution, call) {
  const name = nameOf(call).replace(/^MPI_/, '');
  if (call.kind === SLEEP) return [`sleep ${formatSeconds(call.detail)}`, name];
  const only = call.posted.length === 1 && !call.origin.usesProtocol ? call.posted[0] : {};
  let full = name;
  if (only.kind === SEND) full += ` to ${only.peer}`;
  if (only.kind === RECEIVE) full += ` from ${only.peer === ANY_SOURCE ? 'any' : only.peer}`;
  const placed = call.origin.line ? `${full}, ${lineOf(call.origin)}` : full;
  const labels = [placed, full, name];
  if (hasFinished(call)) return [`${placed}: has finished`, 'has finished', name];
  return isStuck(execution, call) ? [`${placed}: waits for ever`, ...labels] : labels;
}

function describeRanks(ids) {
  const total = ids.length;
  const shown = ids.slice(0, 6);
  if (total > shown.length) return `ranks ${shown.join(', ')} and ${formatCount(total - shown.length)} more`;
  return `${total === 1 ? 'rank' : 'ranks'} ${shown.join(', ')}`;
}

function describeRequest(request) {
  const tag = request.tag === ANY_TAG ? 'any tag' : `tag ${request.tag}`;
  if (request.kind === SEND) return `send of ${exactBytes(request.bytes)} to rank ${request.peer}, ${tag}`;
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
  return `${describeRequest(request)}, got ${exactBytes(match.bytes)} from rank ${match.call.rank}'s ` +
      nameAndLine(match.call);
}

function describeCall(execution, call) {
  const parts = [];
  if (call.kind === OUTPUT) parts.push(call.detail.text.slice(0, 200));
  if (call.verdict) parts.push(call.verdict.finding.message);
  if (call.kind === INFERRED) return `Rank ${call.rank}, ${nameAndLine(call)}: not recorded, so it is drawn where its line fits`;
  const requests = [...new Set([...call.posted, ...call.completed])].filter(request => !request.isProtocol);
  parts.push(...requests.slice(0, 4).map(describeOutcome));
  if (requests.length > 4) parts.push(`${formatCount(requests.length - 4)} more requests`);
  if (hasFinished(call)) parts.push('the rank has finished its work');
  else if (call.unfinished) parts.push(execution.deadlocked ? 'never returns' : 'had not returned when the run ended');
  if (execution.timed) {
    const length = call.ended > call.began && !call.unfinished ? ` for ${formatSeconds(call.ended - call.began)}` : '';
    parts.push(`at ${formatSeconds(call.began)}${length}`);
  }
  return `Rank ${call.rank}, ${nameAndLine(call)}${parts.length ? ': ' : ''}${parts.join('; ')}`;
}

function describeMessage(execution, send) {
  const {match} = send;
  const at = time => execution.timed ? ` (${formatSeconds(time)})` : '';
  const parts = [`${send.isProtocol ? '' : `tag ${send.tag}, `}${exactBytes(send.bytes)}`];
  if (match && execution.timed) parts[0] += `, ${briefSeconds(match.completedAt - send.time)} from send to receipt`;
  parts.push(`sent by ${nameAndLine(send.call)}${at(send.time)}`);
  if (!match) parts.push('never received');
  else if (match.call === match.completedBy) parts.push(`received by ${nameAndLine(match.call)}${at(match.completedAt)}`);
  else parts.push(`received by ${nameAndLine(match.call)}, which ${nameAndLine(match.completedBy)} completes${at(match.completedAt)}`);
  return `Message from rank ${send.call.rank} to rank ${send.peer}: ${parts.join('; ')}`;
}

// Where a rank stands at `step`, and whether that is a fault. The rank is undefined if it has no call in the page.
function describeState(execution, rank, step) {
  const call = rank && callAtStep(rank, step);
  const atEnd = step === execution.steps.length;
  if (!call) return {text: execution.startCut ? 'before the part that this page holds' : 'at the start'};
  if (isFatal(call)) {
    const where = [call.origin.call && `in ${call.origin.call}`, call.origin.line && `at ${lineOf(call.origin)}`].filter(Boolean);
    return {text: `${[call.verdict.finding.kind === 'crash' ? 'crashed' : 'stopped', ...where].join(' ')}: ${call.detail}`, faulty: true};
  }
  if (call.kind === EXIT) return {text: execution.faulty && !rank.calls.some(isFinalize) ? 'has ended early' : 'has ended'};
  if (hasFinished(call)) return {text: `has finished, in ${nameAndLine(call)}`};
  if (call.lastStep <= step) return {text: `${atEnd ? 'stopped' : 'running'} after ${nameAndLine(call)}`};
  const faulty = isStuck(execution, call);
  return {text: `${faulty ? 'stuck' : 'waiting'} in ${nameAndLine(call)}`, faulty};
}

// What a request is still short of at `step`, or null if it is over.
function describePending(request, step) {
  const {match, meeting, completedBy, isHalfKnown} = request;
  if (request.isProtocol || hasFinished(request.call)) return null;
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

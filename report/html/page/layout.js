// Places calls along the horizontal axis, and puts their beginnings and ends into one sequence of steps.
'use strict';

// In logical order: how wide a call is at least, and the room between two calls.
const WIDTH_OF_KIND = {[SEND]: 0.8, [RECEIVE]: 0.8, [COLLECTIVE]: 0.8, [BLOCK]: 1, [SLEEP]: 1,
                       [OUTPUT]: 0.1, [EXIT]: 0.1, [FINDING]: 0.1, [OVERHEAD]: 0.1, [INFERRED]: 0.8};
const GAP = 0.12;
// The part of the picture that is given to calls that never return.
const TAIL_SHARE = 0.2;
const LANES = 12;

// A moment is a call's beginning, or its end if that comes later.
function momentsInOrder(execution) {
  const moments = [];
  for (const rank of execution.ranks) {
    for (const call of rank.calls) {
      moments.push({call, isEnd: false, event: call.firstEvent, x: 0.5});
      if (!call.atOnce && !call.unfinished) moments.push({call, isEnd: true, event: call.lastEvent, x: 0.5});
    }
  }
  return moments.sort((a, b) => a.event - b.event);
}

// Where a request leaves its call.
function anchorOf(execution, request) {
  return execution.axis === 'time' ? request.time : request.call.left + WIDTH_OF_KIND[request.call.kind] / 2;
}

// Lamport's clocks: each call is as far left as what it depends on allows.
function placeLogically(execution, moments) {
  const clocks = new Map();
  const finish = call => {
    for (const {kind, match, meeting} of call.completed) {
      const waitedForMatch = kind === RECEIVE || (!call.atOnce && match?.call.firstEvent < call.lastEvent);
      if (match && waitedForMatch) call.right = Math.max(call.right, match.call.left + 1);
      if (meeting) call.right = Math.max(call.right, meeting.reached + 1);
    }
    clocks.set(call.rank, call.right);
  };
  for (const {call} of moments) {
    for (const {meeting} of call.posted) if (meeting) meeting.reached = 0;
  }
  for (const {call, isEnd} of moments) {
    if (!isEnd) {
      call.left = (clocks.get(call.rank) ?? 0) + GAP;
      call.right = call.left + WIDTH_OF_KIND[isFatal(call) ? BLOCK : call.kind];
      for (const {meeting} of call.posted) if (meeting) meeting.reached = Math.max(meeting.reached, call.left);
    }
    if (isEnd || call.atOnce) finish(call);
  }
}

// Stacks the requests that outlive their calls, so that their lines do not cover each other.
function assignLanes(rank) {
  const busyUntil = [];
  rank.lifelines = rank.requests.filter(({call, completedBy, match, isProtocol}) =>
      completedBy !== call && call.kind !== BLOCK && !isProtocol && (completedBy || !match));
  for (const request of rank.lifelines) {
    const free = busyUntil.findIndex(event => event < request.call.firstEvent);
    request.lane = free >= 0 ? free : Math.min(busyUntil.length, LANES - 1);
    busyUntil[request.lane] = Math.max(busyUntil[request.lane] ?? 0, request.completedBy?.lastEvent ?? Infinity);
  }
}

// `axis` is 'logical' or 'time'. Step 0 is before anything has happened, and step n is after steps[n - 1].
function layOut(execution, axis) {
  execution.axis = axis;
  const moments = momentsInOrder(execution);
  if (axis === 'logical') placeLogically(execution, moments);
  let end = 0;
  for (const {call} of moments) {
    if (axis === 'time') [call.left, call.right] = [call.began, call.ended];
    end = Math.max(end, call.right);
    call.channel = ACTIVITIES.indexOf(activityOf(execution, call));
  }
  end ||= 1e-6;
  const blocked = execution.ranks.map(rank => rank.blocked).filter(Boolean);
  execution.end = blocked.length ? Math.max(end / (1 - TAIL_SHARE), axis === 'logical' ? end + 2 : 0) : end * 1.01;
  for (const call of blocked) call.right = execution.end;

  for (const moment of moments) moment.x = moment.isEnd ? moment.call.right : moment.call.left;
  // A call that returned at once is one step, taken when all that it depends on has happened.
  for (const moment of moments) if (moment.call.atOnce && moment.call.completed.length) moment.x = moment.call.right;
  execution.steps = moments.sort((a, b) => a.x - b.x || a.event - b.event);
  moments.forEach(({call, isEnd}, index) => {
    if (!isEnd) call.firstStep = index + 1;
    call.lastStep = call.unfinished ? Infinity : index + 1;
  });
  for (const rank of execution.ranks) if (!rank.lifelines) assignLanes(rank);
}

const byRight = d3.bisector(call => call.right);
const byLeft = d3.bisector(call => call.left);
const byId = d3.bisector(rank => rank.id);

// The range of indices of a rank's calls that touch [from, to].
function callsBetween(rank, from, to) {
  return [byRight.left(rank.calls, from), byLeft.right(rank.calls, to)];
}

function ranksBetween(execution, from, to) {
  return execution.ranks.slice(byId.left(execution.ranks, Math.floor(from)), byId.left(execution.ranks, to));
}

// The rank's latest call that has begun by `step`, if any.
function callAtStep(rank, step) {
  return rank.calls[d3.bisector(call => call.firstStep).right(rank.calls, step) - 1];
}

// Turns recorded events into what a programmer thinks of: calls, their requests, and what matched what.
'use strict';

// As TraceKind.
const [SEND, RECEIVE, COLLECTIVE, BLOCK, COMPLETE, RESUME, SLEEP, OUTPUT, EXIT, FINDING, OVERHEAD] = d3.range(11);
// A place of a finding that left no event.
const INFERRED = 100;
const ANY_SOURCE = -1;
const ANY_TAG = -2;
// Calls whose sends and receives are mpisim's own, and not the programmer's.
const PROTOCOL_CALLS = /^MPI_(Win_|File_|R?(put|get|accumulate)|Fetch_and_|Compare_and_)/i;

async function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Response(stream).arrayBuffer();
}

async function unpackEvents(columns) {
  const events = {};
  for (const [name, base64] of Object.entries(columns)) {
    const Type = name === 'time' || name === 'bytes' ? Float64Array : Int32Array;
    events[name] = new Type(await inflate(base64));
  }
  return events;
}

const NOTHING = Object.freeze([]);

// One MPI call, sleep, piece of output, report of a finding or exit. Its kind is BLOCK if it can wait.
class Call {
  constructor(kind, rank, origin, time, order) {
    this.kind = kind;
    this.rank = rank;
    this.origin = origin;
    this.began = this.ended = time;
    this.firstEvent = this.lastEvent = order;
    this.unfinished = false;
    this.atOnce = true;  // nothing else happened before it returned
    this.operation = 0;
    this.posted = this.completed = NOTHING;
    this.detail = null;  // of output, its text and stream; of a sleep, its length; of a finding, its code
    this.verdict = null;  // of a finding's report: {finding, fatal}
    // Set by layOut().
    this.left = this.right = 0.5;
    this.firstStep = this.lastStep = 0;
    this.channel = -1;  // in ACTIVITIES
  }

  get inCollective() { return (this.posted[0] ?? this.completed[0])?.kind === COLLECTIVE && this.completed.length < 2; }

  add(list, request) {
    if (this[list] === NOTHING) this[list] = [request];
    else this[list].push(request);
  }
}

const isFinalize = call => call.origin.callInC === 'MPI_Finalize' && call.kind === BLOCK;
const isFatal = call => Boolean(call.verdict?.fatal);
// A rank in MPI_Finalize has done its work, even if others keep it there.
const isStuck = (execution, call) => call.unfinished && execution.deadlocked && !isFinalize(call);
const hasFinished = call => call.unfinished && isFinalize(call);

// The sends of the messages that leave or end in a call.
function messagesOf({posted, completed}) {
  return [...posted.filter(request => request.kind === SEND),
          ...completed.filter(request => request.kind === RECEIVE && request.match).map(request => request.match)];
}

class MpiRequest {
  constructor(kind, call, events, i) {
    this.kind = kind;
    this.call = call;
    this.time = events.time[i];
    this.operation = events.operation[i];
    this.peer = events.peer[i];
    this.tag = events.tag[i];
    this.bytes = events.bytes[i];
    this.completedBy = null;
    this.completedAt = this.time;
    this.match = null;    // the other end of a message
    this.meeting = null;  // the requests of one collective
    this.lane = 0;
    this.isProtocol = this.isHalfKnown = false;
  }
}

class Rank {
  constructor(id) {
    this.id = id;
    this.calls = [];
    this.requests = [];
    this.duringWait = [];
  }

  get last() { return this.calls[this.calls.length - 1]; }
  get blocked() { return this.last?.unfinished ? this.last : null; }
}

class ModelBuilder {
  constructor(recording, events) {
    this.recording = recording;
    this.events = events;
    this.ranks = new Map();
    this.open = new Map();
    this.sends = [];
    this.meetings = [];
    this.outputs = [];
    this.reports = [];
    this.textCount = 0;
  }

  build() {
    for (let i = 0; i < this.events.kind.length; i++) this.add(i);
    for (const rank of this.ranks.values()) {
      const wait = rank.blocked;
      if (wait) rank.calls.splice(-1, 0, ...this.settle(rank, wait.began, wait.firstEvent - 0.5));
    }
    return [...this.ranks.values()].sort((a, b) => a.id - b.id);
  }

  add(i) {
    const id = this.events.rank[i];
    if (!this.ranks.has(id)) this.ranks.set(id, new Rank(id));
    const rank = this.ranks.get(id);
    const kind = this.events.kind[i];
    if (kind <= COLLECTIVE) this.post(rank, kind, i);
    else if (kind === BLOCK) this.beginWait(rank, i).unfinished = true;
    else if (kind === COMPLETE) this.complete(rank, i);
    else if (kind === RESUME) this.resume(rank, i);
    else if (kind === SLEEP) this.sleep(rank, i);
    else if (kind === OVERHEAD) this.handleMessage(rank, i);
    else if (kind === OUTPUT) this.print(rank, i);
    else if (kind === FINDING) this.reports.push(Object.assign(this.begin(rank, kind, i), {detail: this.nextText()}));
    else this.begin(rank, EXIT, i);
  }

  begin(rank, kind, i) {
    const call = new Call(kind, rank.id, this.recording.origins[this.events.origin[i]], this.events.time[i], i);
    (rank.blocked ? rank.duringWait : rank.calls).push(call);
    return call;
  }

  // What is recorded during a wait is shown next to it, so that the calls of a rank never overlap.
  settle(rank, time, order) {
    const calls = rank.duringWait.splice(0);
    for (const call of calls) Object.assign(call, {began: time, ended: time, firstEvent: order, lastEvent: order});
    return calls;
  }

  nextText() { return this.recording.texts[this.textCount++]; }

  keyOf(i) { return this.events.request[i] * data.ranks + this.events.rank[i]; }

  post(rank, kind, i) {
    const origin = this.recording.origins[this.events.origin[i]];
    const isProtocol = origin.usesProtocol && kind !== COLLECTIVE;
    const host = rank.blocked ?? (isProtocol && rank.last?.origin === origin && rank.last.kind === BLOCK ? rank.last : null);
    const request = new MpiRequest(kind, host ?? this.begin(rank, kind, i), this.events, i);
    request.isProtocol = isProtocol;
    // Its other end may be among the events that were left out.
    request.isHalfKnown = this.recording.startCut && request.time <= (this.recording.overview?.until ?? Infinity);
    request.call.add('posted', request);
    rank.requests.push(request);
    this.open.set(this.keyOf(i), request);
    const link = this.events.link[i];
    if (kind === SEND) this.sends[link] = request;
    if (kind === COLLECTIVE) {
      request.meeting = this.meetings[link] ??= {members: [], reached: 0};
      request.meeting.members.push(request);
    }
  }

  // A blocking call shows up as the requests that it posts, and then a wait from the same place.
  beginWait(rank, i) {
    if (rank.blocked) return rank.blocked;
    const origin = this.recording.origins[this.events.origin[i]];
    let first = rank.calls.length;
    while (first > 0 && rank.calls[first - 1].origin === origin && rank.calls[first - 1].kind <= COLLECTIVE) first--;
    const parts = rank.calls.splice(first);
    const call = this.begin(rank, BLOCK, i);
    call.operation = this.events.operation[i];
    call.began = parts[0]?.began ?? call.began;
    for (const part of parts) {
      part.posted[0].call = call;
      call.add('posted', part.posted[0]);
    }
    return call;
  }

  complete(rank, i) {
    const request = this.open.get(this.keyOf(i));
    if (!request) return;
    this.open.delete(this.keyOf(i));
    // Outside a wait it was freed, or needed no answer. The next call would be too late for that.
    const call = rank.blocked ?? rank.last;
    if (call.unfinished) this.extend(call, i);
    call.add('completed', request);
    request.completedBy = call;
    request.completedAt = this.events.time[i];
    const send = request.kind === RECEIVE && this.sends[this.events.link[i]];
    if (send) [request.match, send.match] = [send, request];
  }

  resume(rank, i) {
    const call = rank.blocked;
    if (!call) return;
    this.extend(call, i);
    call.unfinished = false;
    if (rank.duringWait.length) rank.calls.push(...this.settle(rank, call.ended, i + 0.5));
  }

  extend(call, i) {
    call.atOnce &&= call.lastEvent === i - 1 && !(this.recording.timed && this.events.time[i] > call.began);
    call.lastEvent = i;
    call.ended = this.events.time[i];
  }

  sleep(rank, i) {
    const call = this.begin(rank, SLEEP, i);
    call.detail = this.events.bytes[i] * 1e-9;
    if (this.recording.timed) call.ended += call.detail;
  }

  // It is part of the call that has just posted a request, if there is one.
  handleMessage(rank, i) {
    if (rank.blocked) return;
    const {last} = rank;
    const continues = (last?.kind <= COLLECTIVE || last?.kind === OVERHEAD) && this.events.time[i] - last.ended < 2e-9;
    (continues ? last : this.begin(rank, OVERHEAD, i)).ended = this.events.time[i] + this.events.bytes[i] * 1e-9;
  }

  print(rank, i) {
    const call = this.begin(rank, OUTPUT, i);
    call.detail = {text: this.nextText(), isError: this.events.tag[i] === 2};
    this.outputs.push(call);
  }
}

// The call at which a choice was made: a receive's is where its message was taken.
function callOfChoice(rank, operation) {
  const request = rank?.requests.find(candidate => candidate.operation === operation);
  if (request) return request.completedBy ?? request.call;
  return rank?.calls.find(call => call.operation === operation);
}

async function loadExecution(recording) {
  for (const origin of recording.origins) origin.usesProtocol = PROTOCOL_CALLS.test(origin.callInC);
  const builder = new ModelBuilder(recording, await unpackEvents(recording.events));
  const ranks = builder.build();
  const overview = recording.overview &&
      {...recording.overview, shares: new Uint8Array(await inflate(recording.overview.shares))};
  const choices = recording.choices.map(
      choice => ({...choice, call: callOfChoice(builder.ranks.get(choice.rank), choice.operation)}));
  return {...recording, ranks, rankById: builder.ranks, outputs: builder.outputs, reports: builder.reports, overview, choices};
}

#include "tests/core/model_host.hpp"

#include <cstring>

#include "tests/core/model_files.hpp"

namespace mpisim::model {
namespace {

constexpr ContextId kMessages = 1;
constexpr ContextId kCollectives = 2;
constexpr ContextId kEnd = 3;
constexpr ContextId kSignals = 4;
constexpr RequestId kClaim = kSlots;
constexpr RequestId kHeed = kSlots + 1;
constexpr std::uint64_t kWindow = 1;
// In the order of Op.
constexpr std::array kSendModes{SendMode::Standard, SendMode::Synchronous, SendMode::Ready,
                                SendMode::Buffered, SendMode::Immediate};

Origin originOf(RankId rank, const Memory& memory) { return {siteOf(rank, memory.next), 0}; }

template <class T>
T valueIn(Bytes bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

Needs needsOf(const Instruction& collective, RankId rank) {
  const bool isRoot = rank == collective.peer;
  if (collective.pattern == Pattern::Broadcast) return isRoot ? Needs::Nobody : Needs::Root;
  if (collective.pattern == Pattern::Reduce) return isRoot ? Needs::Everyone : Needs::Nobody;
  return collective.pattern == Pattern::Scan ? Needs::Earlier : Needs::Everyone;
}

Receive receiveOf(const Instruction& instruction, Origin origin) {
  // As from one line in a loop, which makes them a pool.
  if (instruction.op == Op::Receive && instruction.peer == kAny) origin.site = siteOf(kMostRanks, 0);
  return {instruction.op == Op::Claim ? kClaim : static_cast<RequestId>(instruction.slot),
          instruction.peer == kAny ? kAnySource : instruction.peer,
          kMessages,
          instruction.tag == kAny ? kAnyTag : instruction.tag,
          ReceiveRole::Plain,
          Group::range(0, Engine::active->worldSize),
          origin};
}

std::uint32_t digestOf(const Completion& message) {
  return model::digestOf(message.source, message.tag, valueIn<std::uint32_t>(message.data));
}

}  // namespace

struct ModelHost::Saved : Snapshot {
  State state;
};

Tuple ModelHost::memories() const {
  Tuple all{};
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) all[rank] = ranks_[rank].memory.packed();
  return all;
}

Ref<Snapshot> ModelHost::save(RankId rank, const Snapshot* /*previous*/) {
  const Ref<Saved> saved = new Saved;
  saved->state = ranks_[rank];
  saved->fingerprint = {
      saved->state.memory.packed(),
      Fingerprint::of(std::as_bytes(std::span(saved->state.postedAt))).add(saved->state.file).low};
  return saved;
}

void ModelHost::restore(RankId rank, const Snapshot& snapshot) {
  ranks_[rank] = static_cast<const Saved&>(snapshot).state;
}

Stop ModelHost::resume(RankId rank) {
  State& state = ranks_[rank];
  while (true) {
    const Instruction instruction = state.memory.fetch(program_[rank]);
    if (!std::exchange(state.asked, true) && ask(rank, instruction) == Replied::OnceResumed)
      return Stop::Suspended;
    state.asked = false;
    takeReply(rank, instruction);
    if (instruction.op == Op::End) return Stop::Exited;
  }
}

Replied ModelHost::ask(RankId rank, const Instruction& instruction) {
  Engine& engine = *Engine::active;
  const Memory& memory = ranks_[rank].memory;
  const Origin origin = originOf(rank, memory);
  const bool polls = instruction.polling != PollStyle::No;
  if (instruction.posts()) return post(rank, instruction);
  if (instruction.op == Op::File) {
    const std::string request = requestFor(rank, instruction, ranks_[rank].file);
    return engine.accessFiles(std::as_bytes(std::span(request)));
  }
  if (instruction.op == Op::Cancel) return engine.cancel(instruction.slot);
  if (instruction.probes())
    return engine.probe({receiveOf(instruction, origin), polls, instruction.op == Op::Claim});
  if (instruction.op == Op::Release) {
    engine.release(kClaim);
    return Replied::Now;
  }
  if (instruction.op >= Op::Access && instruction.op <= Op::Heed) return useWindow(rank, instruction);

  std::vector<RequestId> slots;
  if (instruction.op == Op::End) {
    const std::uint64_t packed = memory.packed();
    engine.collective({.member = rank,
                       .context = kEnd,
                       .members = Group::range(0, engine.worldSize),
                       .shape = CollectiveShape::Finalize,
                       .origin = origin},
                      std::as_bytes(std::span(&packed, 1)), {}, {});
    slots.push_back(0);
  }
  for (RequestId slot = 0; slot < kSlots; ++slot) {
    if ((instruction.slot >> slot & 1) != 0) slots.push_back(slot);
  }
  if (instruction.op == Op::Reclaim) return engine.wait({WaitFor::Finished, false, origin, slots});
  const WaitFor mode = instruction.op == Op::WaitAll || slots.size() == 1 ? WaitFor::All
                       : instruction.op == Op::WaitAny                    ? WaitFor::Any
                                                                          : WaitFor::Some;
  return engine.wait({mode, polls, origin, slots});
}

Replied ModelHost::post(RankId rank, const Instruction& instruction) {
  Engine& engine = *Engine::active;
  const Memory& memory = ranks_[rank].memory;
  const Origin origin = originOf(rank, memory);
  const auto slot = static_cast<RequestId>(instruction.slot);
  if (instruction.op == Op::Collective) {
    return engine.collective({.request = slot,
                              .member = rank,
                              .context = kCollectives,
                              .sequence = static_cast<std::uint64_t>(instruction.tag),
                              .members = Group::range(0, engine.worldSize),
                              .needs = needsOf(instruction, rank),
                              .agreement = {.root = instruction.peer},
                              .origin = origin},
                             std::as_bytes(std::span(&memory.seen, 1)), {}, {});
  }
  if (instruction.op == Op::Receive) {
    engine.receive(receiveOf(instruction, origin));
    return Replied::Now;
  }
  const std::uint32_t payload = memory.seen + memory.next;
  engine.send({.request = slot,
               .destination = instruction.peer,
               .context = kMessages,
               .tag = instruction.tag,
               .rankInCommunicator = rank,
               .mode = kSendModes.at(static_cast<std::size_t>(instruction.op)),
               .origin = origin},
              std::as_bytes(std::span(&payload, 1)), false);
  return Replied::Now;
}

Replied ModelHost::useWindow(RankId rank, const Instruction& instruction) {
  Engine& engine = *Engine::active;
  const Origin origin = originOf(rank, ranks_[rank].memory);
  const auto key = static_cast<std::uint64_t>(instruction.tag);
  if (instruction.op == Op::Heed)
    return engine.receiveAndWait({.request = kHeed,
                                  .source = instruction.peer,
                                  .context = kSignals,
                                  .tag = instruction.tag,
                                  .origin = origin});
  if (instruction.op == Op::Complete) {
    engine.order({Ordering::Kind::Complete, kWindow, key});
  } else if (instruction.op == Op::Signal) {
    engine.order({Ordering::Kind::Publish, kWindow, key});
    engine.send({.destination = instruction.peer,
                 .context = kSignals,
                 .tag = instruction.tag,
                 .mode = SendMode::Immediate,
                 .ordersRanks = false,
                 .origin = origin},
                {}, false);
  } else {
    const auto byte = static_cast<std::uint64_t>(instruction.peer);
    const ResourceAccess access{.resource = kWindow,
                                .begin = byte,
                                .end = byte + 1,
                                .batch = key,
                                .atomicClass = instruction.use == Use::Atomic,
                                .origin = origin,
                                .writes = instruction.use != Use::Load};
    engine.access({&access, 1});
  }
  return Replied::Now;
}

void ModelHost::takeReply(RankId rank, const Instruction& instruction) {
  State& state = ranks_[rank];
  const std::span<const Completion> completions = Engine::active->reply.completions;
  if (instruction.op == Op::End) {
    Tuple outcome{};
    for (std::size_t other = 0; other < ranks_.size(); ++other)
      outcome[other] = valueIn<std::uint64_t>(completions.front().contributions[other].data);
    outcomes.insert(outcome);
    return;
  }
  if (instruction.op == Op::File) {
    const Bytes reply = Engine::active->reply.data;
    if (instruction.opens()) state.file = valueIn<std::int64_t>(reply);
    return state.memory.tookFromFiles(instruction, resultOf(instruction, reply));
  }
  if (instruction.posts() && instruction.op != Op::EagerSend) {
    state.memory.occupySlot(instruction);
    state.postedAt[instruction.slot] = state.memory.next;
  } else if (instruction.probes() && !completions.empty()) {
    state.memory.learn(instruction, digestOf(completions.front()));
    state.memory.claims = state.memory.claims || instruction.op == Op::Claim;
  } else if (instruction.op == Op::Release) {
    state.memory.claims = false;
  } else if (instruction.op == Op::Heed) {
    for (const Ordering::Kind kind : {Ordering::Kind::Acquire, Ordering::Kind::Complete})
      Engine::active->order({kind, kWindow, static_cast<std::uint64_t>(instruction.tag)});
  } else if (instruction.waits()) {
    for (const Completion& completion : completions) takeCompletion(rank, instruction, completion);
    if (instruction.tag == kAny) return;
  }
  if (instruction.polling != PollStyle::Loop || !completions.empty()) ++state.memory.next;
}

void ModelHost::takeCompletion(RankId rank, const Instruction& wait, const Completion& completion) {
  State& state = ranks_[rank];
  const Instruction& posted = program_[rank][std::exchange(state.postedAt[completion.request], 0)];
  std::uint32_t result = completion.cancelled       ? kCancelled
                         : posted.op == Op::Receive ? digestOf(completion)
                                                    : 0;
  const Needs needs = posted.op == Op::Collective ? needsOf(posted, rank) : Needs::Nobody;
  for (int other = 0; other < std::ssize(ranks_); ++other) {
    if (needs == Needs::Everyone || (needs == Needs::Earlier && other < rank) ||
        (needs == Needs::Root && other == posted.peer))
      result += valueIn<std::uint32_t>(completion.contributions[other].data);
  }
  state.memory.learn(wait, completion.request + result);
  state.memory.freeSlot(static_cast<int>(completion.request));
}

}  // namespace mpisim::model

#include "tests/core/model_host.hpp"

#include <cstring>

#include "simcore/ranks/this_rank.hpp"
#include "simcore/rules/port.hpp"

// The model host never asks for scrubbing, and has no stack to scrub.
void mpisim::this_rank::scrubDeadStack() { std::abort(); }

namespace mpisim::model {
namespace {

namespace context = boost::context::detail;

constexpr ContextId kMessages = 1;
constexpr ContextId kCollectives = 2;
constexpr ContextId kEnd = 3;

Origin originOf(RankId rank, const Memory& memory) {
  return {static_cast<Address>(rank * 100 + memory.next + 1), 0};
}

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

Receive receiveOf(const Instruction& instruction, const Origin& origin) {
  return {static_cast<RequestId>(instruction.slot),
          instruction.peer == kAny ? kAnySource : instruction.peer,
          kMessages,
          instruction.tag == kAny ? kAnyTag : instruction.tag,
          ReceiveRole::Plain,
          Group::range(0, port::worldSize()),
          origin};
}

std::uint32_t digestOf(const Completion& message) {
  return model::digestOf(message.source, message.tag, valueIn<std::uint32_t>(message.data));
}

}  // namespace

struct ModelHost::Saved : Snapshot {
  State state;
  std::string stack;
};

Stop ModelHost::resume(RankId rank) {
  Rank& self = ranks_[rank];
  if (self.state.context == nullptr)
    self.state.context = context::make_fcontext(self.stack.end(), self.stack.size(), start);
  self.state.context = context::jump_fcontext(self.state.context, this).fctx;
  return std::exchange(exited_, false) ? Stop::Exited : Stop::Suspended;
}

void ModelHost::suspend() { engine_ = context::jump_fcontext(engine_, nullptr).fctx; }

Ref<Snapshot> ModelHost::save(RankId rank, const Snapshot* /*previous*/) {
  const Ref<Saved> saved = new Saved;
  saved->state = ranks_[rank].state;
  saved->stack.assign(static_cast<char*>(saved->state.context), ranks_[rank].stack.end());
  Fingerprint posted;
  for (const std::uint8_t instruction : saved->state.postedAt) posted.add(instruction);
  saved->fingerprint = {saved->state.memory.packed(), posted.low};
  return saved;
}

void ModelHost::restore(RankId rank, const Snapshot& snapshot) {
  const auto& saved = static_cast<const Saved&>(snapshot);
  ranks_[rank].state = saved.state;
  saved.stack.copy(static_cast<char*>(saved.state.context), saved.stack.size());
}

void ModelHost::start(context::transfer_t from) {
  auto& host = *static_cast<ModelHost*>(from.data);
  host.engine_ = from.fctx;
  host.interpret(port::rank());
  host.exited_ = true;
  host.suspend();
}

void ModelHost::interpret(RankId rank) {
  Memory& memory = ranks_[rank].state.memory;
  while (true) {
    const Instruction instruction = memory.fetch(program_[rank]);
    if (instruction.op == Op::End) return finish(rank);
    if (instruction.op >= Op::WaitAll) {
      wait(rank, instruction);
      continue;
    }
    if (instruction.op == Op::Probe) {
      const Completion* found = port::probe(receiveOf(instruction, originOf(rank, memory)),
                                            instruction.polling != Polling::No, false);
      if (found != nullptr) memory.learn(digestOf(*found));
      if (found == nullptr && instruction.polling == Polling::Loop) continue;
    } else if (instruction.op == Op::Cancel) {
      port::cancel(instruction.slot);
    } else {
      post(rank, instruction);
    }
    ++memory.next;
  }
}

void ModelHost::post(RankId rank, const Instruction& instruction) {
  Memory& memory = ranks_[rank].state.memory;
  const Origin origin = originOf(rank, memory);
  const auto slot = static_cast<RequestId>(instruction.slot);
  if (instruction.op == Op::Receive) {
    port::receive(receiveOf(instruction, origin));
  } else if (instruction.op == Op::Collective) {
    port::collective({slot,
                      rank,
                      kCollectives,
                      static_cast<std::uint64_t>(instruction.tag),
                      Group::range(0, port::worldSize()),
                      CollectiveShape::Barrier,
                      needsOf(instruction, rank),
                      {.root = instruction.peer},
                      0,
                      nullptr,
                      0,
                      origin},
                     std::as_bytes(std::span(&memory.seen, 1)));
  } else {
    const std::uint32_t payload = memory.seen + memory.next;
    const SendMode mode = instruction.op == Op::Send    ? SendMode::Standard
                          : instruction.op == Op::Ssend ? SendMode::Synchronous
                                                        : SendMode::Immediate;
    port::send({slot, instruction.peer, kMessages, instruction.tag, rank, mode, {}, origin},
               std::as_bytes(std::span(&payload, 1)));
  }
  if (instruction.op == Op::Bsend) return;
  memory.active |= 1 << slot;
  ranks_[rank].state.postedAt[slot] = memory.next;
}

void ModelHost::wait(RankId rank, const Instruction& instruction) {
  State& state = ranks_[rank].state;
  std::array<RequestId, kSlots> slots{};
  std::size_t count = 0;
  for (RequestId slot = 0; slot < kSlots; ++slot) {
    if ((instruction.slot >> slot & 1) != 0) slots[count++] = slot;
  }
  const WaitFor mode = instruction.op == Op::WaitAll   ? WaitFor::All
                       : instruction.op == Op::WaitAny ? WaitFor::Any
                                                       : WaitFor::Some;
  const auto call = instruction.polling == Polling::No ? port::wait : port::test;
  const std::span<const Completion> completions =
      call(mode, {slots.data(), count}, originOf(rank, state.memory));
  for (const Completion& completion : completions) {
    const Instruction& posted = program_[rank][std::exchange(state.postedAt[completion.request], 0)];
    std::uint32_t result = completion.cancelled       ? kCancelled
                           : posted.op == Op::Receive ? digestOf(completion)
                                                      : 0;
    const Needs needs = posted.op == Op::Collective ? needsOf(posted, rank) : Needs::Nobody;
    for (int other = 0; other < port::worldSize(); ++other) {
      if (needs == Needs::Everyone || (needs == Needs::Earlier && other < rank) ||
          (needs == Needs::Root && other == posted.peer)) {
        result += valueIn<std::uint32_t>(completion.contributions[other].data->bytes());
      }
    }
    state.memory.learn(completion.request + result);
    state.memory.active &= ~(1 << completion.request);
  }
  if (instruction.tag != kAny && (!completions.empty() || instruction.polling == Polling::Once))
    ++state.memory.next;
}

void ModelHost::finish(RankId rank) {
  const std::uint64_t packed = ranks_[rank].state.memory.packed();
  const Origin origin = originOf(rank, ranks_[rank].state.memory);
  const RequestId request = 0;
  port::collective({.member = rank,
                    .context = kEnd,
                    .members = Group::range(0, port::worldSize()),
                    .shape = CollectiveShape::Finalize,
                    .origin = origin},
                   std::as_bytes(std::span(&packed, 1)));
  const Completion& everyone = port::wait(WaitFor::All, {&request, 1}, origin).front();
  Tuple outcome{};
  for (int other = 0; other < port::worldSize(); ++other) {
    outcome[other] = valueIn<std::uint64_t>(everyone.contributions[other].data->bytes());
  }
  outcomes.insert(outcome);
}

}  // namespace mpisim::model

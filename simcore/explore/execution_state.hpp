// All that there is to know about an execution under `check` at one moment. It can be marked and rewound, at
// a cost that grows with what has changed.
#pragma once

#include <array>

#include "simcore/explore/file_turns.hpp"
#include "simcore/explore/poll_run.hpp"
#include "simcore/explore/printed.hpp"
#include "simcore/files/file_overlay.hpp"
#include "simcore/rules/access_log.hpp"

namespace mpisim {

// What only a search needs to know about a request.
struct RequestNotes {
  Group senders;  // of a receive
  Fact received;  // of a buffered send: its receiver has the message
  std::uint16_t timesMissed = 0;
  bool cancellable = false;  // the search expects that it may be cancelled
  bool inPool = false;       // see ReceivePools
  bool inFullPool = false;
};

struct MessageNotes {
  mutable Fingerprint print;  // once it has been asked for
  std::uint16_t timesMissed = 0;
  std::uint8_t timesProbed = 0;
  Address poolSite = 0;  // see ReceivePools
};

// A rank's latest pool of receives that had a message for each; see ReceivePools.
struct FullPool {
  Address site = 0;
  Envelope pattern;
  std::uint32_t left = 0;  // receives that the rank has not collected
  Fact over;               // once it has collected all

  bool isOverFor(const Past& past) const { return site == 0 || (left == 0 && past.knows(over)); }
};

struct RankPosition {
  Ref<Step> at;                            // the latest step
  Ref<Block> waitsIn;                      // keeps the list of the world's Waiting alive
  std::array<std::uint64_t, 2> printed{};  // bytes that agree with the reference
  Ref<Printed> output;
  Ref<PollRun> polls;
  Ref<FileUser> fileUser;
  std::uint64_t gaveUpAfter = 0;
  std::vector<RequestNotes> bySlot;
  FullPool pool;
  bool servedLast = false;             // in a fair execution: its latest turn went to a service message
  std::uint32_t chosenThread = kNone;  // until the rank has been told

  // History, which names choices but does not tell states apart.
  std::uint32_t operation = 0;
  std::uint32_t turn = 0;
  std::uint32_t stepsSinceChoice = 0;
  std::uint32_t nextThread = 0;  // in the natural schedule, threads take turns

  const Block& block() const { return *at->block; }
  bool cancels(RequestId id) const {
    return block().kind == Block::Kind::Cancel && block().requests.front() == id;
  }
};

// A request that a choice has counted on to complete. Until it has, the execution may prove impossible.
struct Promise {
  RankId rank = 0;
  RequestId id = 0;
  std::uint32_t operation = 0;

  // Then it counts on the rival of the rank's request to the files.
  bool givesWay() const { return id == kNone; }
};

// The part that belongs to no rank.
struct CommonState {
  FileOverlay files;
  FileQueue fileQueue;
  std::vector<Promise> promises;
  std::vector<Ref<SharedFinding>> unreported;
  std::size_t wildcardMatches = 0;
  int ended = 0;
  int status = 0;
  Address crowdedSite = 0;  // see ReceivePools; it counts only once all promises are kept
  bool anyDead = false;
  bool halted = false;  // by a fault after which nothing makes sense
  bool broken = false;  // a promise can no longer be kept

  // In a long or circular execution, ranks take turns to have their choices made.
  bool fair = false;
  RankId nextTurn = 0;
  std::uint64_t choices = 0;
  RankId lastChooser = 0;
  std::uint32_t choicesThisTurn = 0;

  bool isLong() const { return choices > 4096; }
};

struct ExecutionState : CommonState {
  ExecutionState(int rankCount, Combine combine) : world(rankCount, true, combine), ranks(rankCount, true) {}

  World world;
  Causality causality{world, true};
  AccessLog accesses{world, causality, true};
  AccessLog fileAccesses{world, causality, true};  // whose races are no faults, but choices
  Rewindable<RankPosition> ranks;
  Rewindable<MessageNotes> messages{0, true};

  RankTime timeOf(RankId rank) const {
    return {causality.pastOf(rank).time, ranks[rank].at ? ranks[rank].at->ownTime : 0};
  }
  bool polling(RankId rank) const { return world.waiting(rank).polling; }

  const RequestNotes& notesOn(RankId rank, RequestId id) const {
    return ranks[rank].bySlot[World::slotOf(id)];
  }
  RequestNotes& editNotesOn(RankId rank, RequestId id) {
    std::vector<RequestNotes>& bySlot = ranks.edit(rank).bySlot;
    if (World::slotOf(id) >= bySlot.size()) bySlot.resize(World::slotOf(id) + 1);
    return bySlot[World::slotOf(id)];
  }
  MessageNotes& editMessageNotes(MessageId id) {
    if (id >= messages.size()) messages.grow(id + 1);
    ranks.edit(world.message(id).head.destination);
    return messages.edit(id);
  }

  struct Mark {
    CommonState common;
    World::Mark world;
    Causality::Mark causality;
    std::size_t accesses = 0;
    std::size_t fileAccesses = 0;
    std::size_t ranks = 0;
    std::size_t messages = 0;
  };
  void mark(Mark& into) {
    messages.forgetChanges();
    into.common = *this;
    into.world = world.mark();
    into.causality = causality.mark();
    into.accesses = accesses.mark();
    into.fileAccesses = fileAccesses.mark();
    into.ranks = ranks.mark();
    into.messages = messages.mark();
  }
  void rewind(const Mark& to) {
    static_cast<CommonState&>(*this) = to.common;
    world.rewind(to.world);
    causality.rewind(to.causality);
    accesses.rewind(to.accesses);
    fileAccesses.rewind(to.fileAccesses);
    ranks.rewind(to.ranks);
    messages.rewind(to.messages);
  }
};

}  // namespace mpisim

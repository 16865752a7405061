// Memory that the engine shares with the processes of one rank. The two sides take turns, and each copies a
// message out before it looks at it.
#pragma once

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <functional>
#include <string>

#include "simcore/base/ids.hpp"
#include "simcore/computing/work.hpp"
#include "simcore/relay/pacing.hpp"

namespace mpisim::relay {

// A rank's processes find the channel at this descriptor, if this variable is set.
constexpr int kChannelDescriptor = 1000;
constexpr const char* kRankVariable = "MPISIM_RANK_PROCESS";

// Tells the engine that a rank which works ahead has come to a pause, or has more to say.
constexpr int kSignalOfProgress = SIGUSR2;

// What a process must know before it can ask anything.
struct Setup {
  static constexpr RankId kAllRanks = -1;

  RankId rank = kAllRanks;  // with kAllRanks, the process runs them all as fibers
  int ranks = 1;
  bool exploring = false;
  bool underDebugger = false;
  bool mayNeedProcesses = false;
  bool worksAhead = false;  // through the pauses of a long computation
  // A standard send of fewer bytes is over at once, so the rank need not wait to be told.
  std::uint64_t sendsAheadBelow = 0;
  std::uint64_t spinLimit = 0;
  std::uint64_t memoryLimit = 0;
  int engine = 0;                          // its process id
  std::array<char, PATH_MAX> directory{};  // where the job started
};

class Channel {
 public:
  enum class Side : std::uint32_t { Rank, Engine };
  // Called after each wait that did not bring the turn. False gives up.
  using KeepWaiting = std::function<bool()>;

  // Returns a new descriptor for a channel, or throws Refusal.
  static int create();
  // Null if the descriptor is none.
  static Channel* map(int descriptor);
  void unmap();

  // Only in the side's own turn, which then passes.
  bool send(Side from, std::string_view message, const KeepWaiting& keepWaiting);
  bool receive(Side to, std::string& message, const KeepWaiting& keepWaiting, Vigil vigil = {});
  // Ends the engine's current or next wait. Safe in a signal handler.
  void knock() { turn_.fetch_or(kKnock); }

  // One of a rank's processes speaks at a time.
  void lock(int process);
  void unlock();
  bool isLockedBy(int process) const { return speaker_ == static_cast<std::uint32_t>(process); }
  // For the engine: the processes that have used the channel so far are shut out.
  void renew();

  Setup setup;
  std::atomic<std::uint32_t> generation;
  std::atomic<std::uint32_t> processesStarted;
  // Of a rank that works ahead: what it has done before each further pause, and whether it has more to say.
  std::array<Work, 16> workBeforePauses;
  std::atomic<std::uint32_t> pauses;
  std::atomic<bool> workIsOver;
  bool fetchesEngine;         // to its own core, which may be about to fall idle
  Pace pace;                  // of the rank's present turn; only the rank reads it
  std::array<int, 2> placed;  // the process that has last moved to the core of that, and the core
  int debugged;               // the process that a debugger follows, whose parent is not the engine
  // Something may be writing to the rank's real output.
  std::atomic<bool> hasOutsideWriters;

 private:
  static constexpr std::uint32_t kKnock = 2;
  static constexpr std::uint32_t kAsleep = 4;  // the side that waits must be woken
  static constexpr std::size_t kRoom = 128 << 10;

  bool isTurnOf(Side side) const { return (turn_ & 1U) == static_cast<std::uint32_t>(side); }
  void stayAwake(Side side, Vigil vigil) const;
  bool await(Side side, const KeepWaiting& keepWaiting);
  void pass(Side from);

  std::atomic<std::uint32_t> speaker_;
  std::atomic<std::uint32_t> queueing_;
  // A short message crosses to another core together with the turn.
  alignas(64) std::atomic<std::uint32_t> turn_;
  volatile std::uint64_t left_;  // of the message, with the piece that is here
  char piece_[kRoom];
};

}  // namespace mpisim::relay

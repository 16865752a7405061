// The engine's end of a channel, and the process that a launcher would take for the rank.
#pragma once

#include <array>
#include <chrono>

#include "simcore/job/job.hpp"
#include "simcore/relay/channel.hpp"
#include "simcore/relay/protocol.hpp"
#include "simcore/relay/stall_watch.hpp"

namespace mpisim::relay {

// What all the links of a job have in common.
struct LinkOptions {
  const RankCommand& command;
  Setup setup;
  LookupService& lookups;
  // Called a few times a second while the engine waits, and before each start.
  void (*whileWaiting)() = nullptr;
};

// A batch of Calls.
struct Said {
  std::string calls;
  std::size_t comparable = 0;  // the bytes before any printed text
  bool goesOnWorking = false;
};

class RankLink {
 public:
  RankLink(const LinkOptions& options, RankId rank);
  ~RankLink();
  RankLink(const RankLink&) = delete;
  RankLink& operator=(const RankLink&) = delete;

  // Each ends the process that there was. The second takes what OrderTaker::leaveCopy returned.
  void start();
  bool revive(int copy);
  void stop();
  bool isRunning() const { return process_ != 0; }
  // For a debugger, which follows the process that it started: that becomes the rank, and a child goes on
  // here.
  void startInThisProcess();

  // Orders that wait for the next message.
  Writer orders;
  // Sends them, and returns the calls that the rank makes next; nothing if its process has ended instead.
  std::optional<Said> exchange();
  // Without sending, after a start.
  std::optional<Said> awaitCalls();
  // Must follow calls after which the rank goes on working.
  void letWork(bool fetchesEngine);
  // Nothing if the process has ended.
  template <auto kMethod, class... Arguments>
  std::optional<ResultOf<kMethod>> order(const Arguments&... arguments) {
    Orders::write<kMethod>(orders, arguments...);
    if (!sendOrders() || awaitSpeech() != Speech::Result) return std::nullopt;
    return Reader(message_, *std::pmr::null_memory_resource()).get<ResultOf<kMethod>>();
  }

  const Channel& channel() const { return *channel_; }
  int process() const { return process_; }
  // False once the process has ended.
  bool keepWaiting();
  // As from waitpid, once the process has ended.
  int waitStatus() const { return status_; }
  // What has reached the real output since the last call, by Stream less one: from programs that mpisim is
  // not in.
  std::array<std::string, 2> takeOutsideOutput();

 private:
  void renewChannel();
  [[noreturn]] void becomeRank(int input) const;
  void refuseIfStalled();
  bool sendOrders();
  std::optional<Speech> awaitSpeech();

  const LinkOptions& options_;
  RankId rank_;
  int descriptor_;
  Channel* channel_;
  std::array<int, 2> outputs_;
  std::array<std::size_t, 2> outputsTaken_{};
  int process_ = 0;
  int status_ = 0;
  Vigil vigil_;
  StallWatch stalls_;
  std::string message_;
  const Channel::KeepWaiting keepWaiting_ = [this] { return keepWaiting(); };
};

// Kills a child of the engine's, and collects it some time later.
void dismiss(int process);
bool isChild(int process);

}  // namespace mpisim::relay

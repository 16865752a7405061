// What the parts of an execution under `check` share, besides its state.
#pragma once

#include <bit>
#include <functional>
#include <set>

#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/explore/execution_state.hpp"
#include "simcore/explore/file_traits.hpp"
#include "simcore/explore/send_record.hpp"
#include "simcore/trace/trace_event.hpp"

namespace mpisim {

class Script;

// What the search has found out about the program. When it learns more, it starts again.
struct ProgramTraits {
  std::set<Address> cancelledSites;
  std::set<Address> crowdedSites;    // see ReceivePools
  std::set<Address> overtakenSites;  // likewise
  std::set<Address> recalledSites;   // see port::mayForget
  FileTraits files;
  bool makesReadySends = false;
  bool makesBufferedSends = false;
  bool accessesResources = false;
  bool fillsPools = false;
  std::uint32_t variationsUsed = 0;  // a bit for each
  bool readsClock = false;
  bool lingers = false;
  bool reachedThreadBound = false;

  bool timeMatters() const { return readsClock && lingers; }
  bool knowledgeMatters() const {
    return makesReadySends || makesBufferedSends || accessesResources || fillsPools || files.shared() > 0 ||
           timeMatters();
  }
  // Of those that add choices.
  std::size_t choices() const { return cancelledSites.size() + files.contested(); }
  std::size_t size() const {
    return choices() + crowdedSites.size() + overtakenSites.size() + fillsPools + recalledSites.size() +
           files.shared() + makesReadySends + makesBufferedSends + accessesResources +
           std::popcount(variationsUsed) + readsClock + timeMatters();
  }
};

// What each rank prints in the natural schedule, by rank and stream.
using Printout = std::vector<std::array<std::string, 2>>;

struct ExecutionSettings {
  const Script* script = nullptr;  // of a single execution, which says itself what is cancelled
  bool savesSteps = false;
  // The search may make choices in another order than a replay would, and buffer more, to meet fewer states.
  bool choosesFreely = false;
  bool trustsSendRecord = false;
  std::uint32_t pollBound = kFirstPollBound;
  const Printout* reference = nullptr;
  std::function<void(RankId, int stream, std::string_view)> print;
  std::function<void(RankId, const RequestRecord&)> onBuffering;  // for a promise's sake
  std::function<void(RankId, Bytes request)> onFileRequest;
  TraceSink* trace = nullptr;
};

struct SearchContext {
  SearchContext(const Job& asked, RankHost& host, Heartbeat& heartbeat, const FindingLog& log)
      : job(asked), known(log), runner(asked, host, heartbeat), sends(asked.ranks) {}

  bool observesOutput() const { return keepsOutput || settings.reference != nullptr; }

  const Job& job;
  const FindingLog& known;
  ExecutionSettings settings;
  StepRunner runner;
  ProgramTraits traits;
  SendRecord sends;
  std::function<bool()> shouldStop;
  bool keepsOutput = false;  // in the state
  bool reachedPollBound = false;
  std::size_t longestPollRun = 0;
  bool onlyWildcardsWereChosen = true;
  Ref<Block> refusal;
};

}  // namespace mpisim

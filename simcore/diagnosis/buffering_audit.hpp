#pragma once

#include <optional>

#include "simcore/base/seldom.hpp"
#include "simcore/findings/finding.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {

// Records the start of a timed run, and tells whether the same matches would have ended in a deadlock
// had no send been buffered.
class BufferingAudit {
 public:
  bool recording() const { return seldom(room_ > 0); }

  void matched(const Message& message, RankId receiver, const RequestRecord& receive);
  void entered(RankId rank, const RequestRecord& collective);
  // The rank's wait for all of its requests is over.
  void waited(const World& world, RankId rank);

  std::optional<Finding> conclude();

 private:
  // A meeting is a message or a collective. It takes place once all of its parties have posted.
  struct Post {
    RankId rank;
    std::uint32_t operation;
    std::uint64_t meeting;
  };
  struct Waited {
    RankId rank;
    std::uint32_t operationsBefore;
    std::uint64_t meeting;
    Origin standardSend;
  };

  void waitedFor(const World& world, RankId rank, const RequestRecord& request);

  int room_ = 12'000;  // for posts and waits
  std::vector<Post> posts_;
  std::vector<Waited> waits_;
};

}  // namespace mpisim

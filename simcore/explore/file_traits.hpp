#pragma once

#include <unordered_map>

#include "simcore/protocol/operations.hpp"

namespace mpisim {

// How the program has been seen to use the resources of files, in all schedules so far.
class FileTraits {
 public:
  struct Use {
    RankId firstRank = 0;
    bool byMany = false;
    bool read = false;
    bool written = false;
    bool raced = false;

    // Only then can the order of two ranks' accesses show.
    bool shared() const { return byMany && read && written; }
    bool contested() const { return shared() && raced; }
  };

  const Use& note(RankId rank, const ResourceAccess& access) {
    return change(uses_.try_emplace(access.resource, Use{.firstRank = rank}).first->second, [&](Use& use) {
      use.byMany = use.byMany || rank != use.firstRank;
      (access.writes != 0 ? use.written : use.read) = true;
    });
  }
  void noteRace(std::uint64_t resource) {
    change(uses_.at(resource), [](Use& use) { use.raced = true; });
  }

  bool isContested(std::uint64_t resource) const {
    const auto found = uses_.find(resource);
    return found != uses_.end() && found->second.contested();
  }
  bool usesAny() const { return !uses_.empty(); }
  std::size_t shared() const { return shared_; }
  std::size_t contested() const { return contested_; }

 private:
  const Use& change(Use& use, auto edit) {
    const Use before = use;
    edit(use);
    shared_ += use.shared() && !before.shared() ? 1 : 0;
    contested_ += use.contested() && !before.contested() ? 1 : 0;
    return use;
  }

  std::unordered_map<std::uint64_t, Use> uses_;
  std::size_t shared_ = 0;
  std::size_t contested_ = 0;
};

}  // namespace mpisim

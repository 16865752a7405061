// The part of an execution's state that says whose request the files serve next.
#pragma once

#include "simcore/explore/file_loop.hpp"

namespace mpisim {

struct FileTurn {
  bool patient = false;  // it comes after all choices
  std::uint64_t arrival = 0;
  RankId rank = 0;

  auto operator<=>(const FileTurn&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// Of a rank that has used files.
struct FileUser : Shared<FileUser> {
  RankId rival = -1;  // to whom it gives way
  bool goes = false;
  std::uint32_t streak = 0;  // its requests since it last did anything else; only the first ones are counted
  FileLoop loop;

  // History, which does not tell states apart.
  FileTurn turn;
  std::uint32_t choices = 0;     // each request is one, and one more each time that it has given way
  std::uint32_t operations = 0;  // of the world, as its streak began
};

struct FileQueue {
  std::set<FileTurn> turns;
  std::set<RankId> looping;
  std::uint64_t arrivals = 0;
  bool patienceIsDue = false;  // for a turn, in a fair execution
};

}  // namespace mpisim

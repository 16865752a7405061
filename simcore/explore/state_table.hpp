#pragma once

#include <optional>

#include "simcore/base/fingerprint.hpp"
#include "simcore/explore/shared_memory.hpp"

namespace mpisim {

// States whose schedules have all been covered, with the number of those schedules. Once it is as
// large as it may grow it forgets small entries, which costs time and changes no result.
class StateTable {
 public:
  std::optional<std::uint64_t> find(const Fingerprint& key) const;
  void insert(const Fingerprint& key, std::uint64_t schedules);
  // From now on, processes forked from this one fill the same table.
  void share();

 private:
  // Both halves of the key are stored mixed with the count, so a torn write matches no key.
  struct Entry {
    volatile std::uint64_t low;
    volatile std::uint64_t high;
    volatile std::uint64_t count;  // schedules plus one; 0 while empty
  };
  static constexpr std::size_t kWays = 8;

  void resize(std::size_t entries, bool shared);

  SharedArray<Entry> entries_{1U << 10U, false};
  std::size_t used_ = 0;
  bool shared_ = false;
};

}  // namespace mpisim

// Finds data races among the threads of a rank. It keeps the accesses that some thread may not know of yet,
// by page, and compares each new one with them.
#pragma once

#include <tsl/robin_map.h>

#include "mpi_shim/rma/stripes.hpp"
#include "mpi_shim/thread_races/thread_clocks.hpp"

namespace mpisim::threads {

// An atomic load is an ordinary instruction, so a read may meet an atomic write, and acquires from it. An
// unsure read, which the source may not ask for, does only that.
enum class MemoryUse : std::uint8_t { Read, Write, AtomicWrite, UnsureRead };

struct ThreadAccess {
  Epoch epoch;
  Address site : 48 = 0;  // like a return address
  MemoryUse use : 8 = MemoryUse::Read;

  bool operator==(const ThreadAccess&) const = default;
};

struct DataRace {
  ThreadAccess earlier;
  ThreadAccess later;
  Address byte = 0;
};

class RaceDetector {
 public:
  ThreadClocks clocks;

  // The accesses of a thread may come in any order, until it next releases or acquires.
  void access(ThreadId thread, const shim::Stripe& bytes, MemoryUse use, Address site);
  // Of the accesses so far, each pair of sites once. Ask before their thread acquires anything.
  std::vector<DataRace> takeRaces();
  bool hasSuspects() const { return !suspects_.empty(); }
  // The memory has a new use.
  void forget(Range memory);

  // Drops what can no longer race. `parties` ascend; see ThreadClocks::Renumbering.
  void tidy(std::span<const ThreadId> parties);
  bool wantsTidying() const { return entriesAdded_ > entriesKept_ + kFewestEntriesBetweenTidyings; }
  bool empty() const { return pages_.empty() && suspects_.empty(); }

  // After tidy(), equal knowledge gives equal words, and none gives none.
  void pack(std::vector<std::uint64_t>& into) const;
  void unpack(std::span<const std::uint64_t> words);

 private:
  static constexpr std::size_t kFewestEntriesBetweenTidyings = 256;
  static constexpr std::size_t kMostSuspects = 64;

  struct Entry {
    ThreadAccess access;
    PageBytes bytes;
  };
  using Page = std::vector<Entry>;
  struct PageHash {
    std::size_t operator()(Address page) const { return page * 0x9e3779b97f4a7c15 >> 32U; }
  };

  void accessPage(Address page, const ThreadAccess& later, const PageBytes& bytes);
  void meet(Address page, const Entry& earlier, const ThreadAccess& later, const PageBytes& bytes);
  static void mergeEqualEntries(Page& page);

  tsl::robin_map<Address, Page, PageHash> pages_;  // by number
  // A read that is told later may yet show that these are in order.
  std::vector<DataRace> suspects_;
  std::size_t entriesAdded_ = 0;
  std::size_t entriesKept_ = 0;
};

}  // namespace mpisim::threads

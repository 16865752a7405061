// What a process can write, and what it has written since it left a copy of itself, its *base*. The kernel
// tells which pages the two no longer share, and the base supplies what those held.
//
// It lies outside all that it describes, and allocates nothing, as it also serves while that is overwritten.
#pragma once

#include <boost/container/static_vector.hpp>
#include <optional>
#include <string_view>

#include "simcore/process/memory_lines.hpp"

namespace mpisim::own_process {

class WrittenMemory {
 public:
  using Ranges = boost::container::static_vector<Range, 16>;
  // One of a page that is no longer shared.
  struct Sheet {
    Address address = 0;
    const std::byte* before = nullptr;
    LineSet changed = 0;  // as of the last search

    std::byte* now() const { return reinterpret_cast<std::byte*>(address); }
  };

  // `apart` is no part of the process's state. `unprinted` is, but only as a cache.
  WrittenMemory(const Ranges& apart, const Ranges& unprinted) : apart_(apart), unprinted_(unprinted) {}

  // Reads all of it, as a base must. False if the process shares memory that it can write, or if the kernel
  // does not tell which pages are in use.
  bool survey();
  std::size_t bytesSurveyed() const { return bytesSurveyed_; }
  // `process` has been copied from this one just after a survey; 0 for none.
  void setBase(int process);
  int base() const { return base_; }
  // False if there is no base, or if it is of no more use.
  bool findChanges();
  // Before writing there, since any other fault makes the next search for changes a long one.
  void populate(Range apart);
  std::span<const Sheet> ownSheets() const { return {known_.data(), known_.size()}; }

  // As of the last survey and the changes found since. The main stack is left out of all of these.
  Fingerprint print() const;
  Range mainStack() const { return mainStack_; }

 private:
  static constexpr std::size_t kMostOwnPages = 2048;
  static constexpr std::size_t kMostOwnBytes = kMostOwnPages * machine::kLargestPageSize;
  struct Mapping {
    Range range;
    bool isOfFile = false;
  };

  bool listMappings();
  bool addMapping(std::string_view line);
  template <class Visit>
  bool visitPages(Visit visit);
  bool findOwnPages();
  bool learnEarlierState(Address page, int baseMemory);
  Fingerprint printOf(const std::byte* contents, Address sheet, LineSet lines) const;

  Ranges apart_;
  Ranges unprinted_;
  boost::container::static_vector<Mapping, 8192> mappings_;  // ascending
  Range mainStack_;
  Fingerprint surveyed_;
  std::size_t bytesSurveyed_ = 0;
  int base_ = 0;
  long faultsSeen_ = 0;  // page faults of this process, as of the last search for its own pages
  std::uint64_t layoutAtBase_ = 0;
  boost::container::static_vector<Sheet, kMostOwnBytes / kSheetSize> known_;  // ascending
  alignas(kLineSize) std::array<std::byte, kMostOwnBytes> bytesBefore_;
  std::array<std::uint64_t, 8192> entries_;
};

}  // namespace mpisim::own_process

// The variables of system libraries, private to each rank.
//
// They fill many pages, of which a rank changes a few bytes. So a rank keeps only the cache lines that
// differ from the start. Pages are write-protected; a write makes one "hot", and hot pages are searched
// for changes at each switch. After a while they are protected again, and from then on the ranks' lines
// go in and out through a second, writable mapping.
#pragma once

#include <memory>
#include <vector>

#include "simcore/ranks/address_space.hpp"

namespace mpisim {

class LibraryData {
 public:
  struct Line {
    std::size_t number;
    std::array<std::byte, machine::kCacheLine> bytes;
  };
  using Changes = std::vector<Line>;  // ascending

  // Without `useFaults`, all pages stay hot.
  LibraryData(const std::vector<Range>& ranges, bool useFaults);

  // The memory must be as at the start.
  void apply(const Changes& changes) {
    for (const Line& line : changes) copyLine(writable(line.number), line.bytes.data());
  }
  // Brings the applied `changes` up to date, and puts the memory back as at the start.
  void withdraw(Changes& changes) {
    if (!hot_.empty()) return withdrawAndSearch(changes);
    for (const Line& line : changes) copyLine(writable(line.number), original(line.number));
  }

  bool repair(Address address);
  void unprotect();
  // The second mappings would stay shared with a child process.
  void prepareFork();

 private:
  static std::size_t linesPerPage() { return machine::pageSize() / machine::kCacheLine; }

  struct Page {
    Range range;
    std::byte* writable = nullptr;
    std::unique_ptr<std::byte[]> original;  // once it has been hot
    bool hot = false;
  };

  static void copyLine(std::byte* to, const std::byte* from) {
    __builtin_memcpy(to, from, machine::kCacheLine);
  }
  std::byte* writable(std::size_t line) const {
    return pages_[line / linesPerPage()].writable + line % linesPerPage() * machine::kCacheLine;
  }
  const std::byte* original(std::size_t line) const {
    return pages_[line / linesPerPage()].original.get() + line % linesPerPage() * machine::kCacheLine;
  }

  void withdrawAndSearch(Changes& changes);
  void heat(std::size_t index);
  // False if the page must stay hot.
  bool cool(Page& page);

  bool useFaults_;
  std::vector<Page> pages_;
  std::vector<std::size_t> hot_;
  unsigned searches_ = 0;
  Changes found_;
};

}  // namespace mpisim

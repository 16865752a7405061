#include "simcore/ranks/library_data.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstring>

namespace mpisim {
namespace {

using machine::kCacheLine;
using machine::pageSize;

// Searching a page this often costs a few times as much as protecting it and taking the next fault.
constexpr unsigned kSearchesBeforeCooling = 256;

Range copyOfPage(Range page, int sharing) {
  const long address = machine::systemCall(SYS_mmap, nullptr, pageSize(), PROT_READ | PROT_WRITE,
                                           sharing | MAP_ANONYMOUS, -1, 0);
  if (machine::failed(address)) runOutOfMemory();
  const Range copy{static_cast<Address>(address), address + pageSize()};
  std::memcpy(copy.data(), page.data(), pageSize());
  return copy;
}

bool sameLine(const std::byte* left, const std::byte* right) {
  using Lanes [[gnu::vector_size(16), gnu::may_alias]] = std::uint64_t;
  const auto* a = reinterpret_cast<const Lanes*>(left);
  const auto* b = reinterpret_cast<const Lanes*>(right);
  const Lanes difference = (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]);
  return (difference[0] | difference[1]) == 0;
}

}  // namespace

LibraryData::LibraryData(const std::vector<Range>& ranges, bool useFaults) : useFaults_(useFaults) {
  for (const Range& range : ranges) {
    const Range whole = widened(range);
    for (Address page = whole.begin; page < whole.end; page += pageSize()) {
      pages_.push_back({{page, page + pageSize()}, reinterpret_cast<std::byte*>(page)});
      if (!useFaults) heat(pages_.size() - 1);
    }
    if (useFaults) pages::protect(whole, pages::Access::Read);
  }
}

void LibraryData::withdrawAndSearch(Changes& changes) {
  found_.clear();
  for (const Line& line : changes) {
    if (pages_[line.number / linesPerPage()].hot) continue;
    found_.push_back(line);
    copyLine(writable(line.number), original(line.number));
  }
  for (const std::size_t index : hot_) {
    const std::byte* now = pages_[index].range.data();
    const std::byte* before = pages_[index].original.get();
    if (std::memcmp(now, before, pageSize()) == 0) continue;
    for (std::size_t offset = 0; offset < pageSize(); offset += kCacheLine) {
      if (sameLine(now + offset, before + offset)) continue;
      Line& line = found_.emplace_back(Line{index * linesPerPage() + offset / kCacheLine});
      copyLine(line.bytes.data(), now + offset);
      copyLine(writable(line.number), before + offset);
    }
  }
  std::sort(found_.begin(), found_.end(), [](const Line& a, const Line& b) { return a.number < b.number; });
  changes = found_;

  if (useFaults_ && ++searches_ == kSearchesBeforeCooling) {
    std::erase_if(hot_, [this](std::size_t index) { return cool(pages_[index]); });
    searches_ = 0;
  }
}

bool LibraryData::repair(Address address) {
  const auto page = std::find_if(pages_.begin(), pages_.end(),
                                 [&](const Page& each) { return each.range.contains(address); });
  if (page == pages_.end() || page->hot) return false;
  pages::protect(page->range, pages::Access::ReadWrite);
  heat(page - pages_.begin());
  return true;
}

void LibraryData::unprotect() {
  for (const Page& page : pages_) repair(page.range.begin);
}

void LibraryData::heat(std::size_t index) {
  Page& page = pages_[index];
  if (!page.original) {
    page.original = std::make_unique_for_overwrite<std::byte[]>(pageSize());
    std::memcpy(page.original.get(), page.range.data(), pageSize());
  }
  page.hot = true;
  hot_.push_back(index);
}

bool LibraryData::cool(Page& page) {
  if (page.writable == page.range.data()) {
    const Range second = copyOfPage(page.range, MAP_SHARED);
    // With an old size of zero, mremap maps the same memory once more. Emulators may refuse.
    if (machine::failed(machine::systemCall(SYS_mremap, second.begin, 0, pageSize(),
                                            MREMAP_MAYMOVE | MREMAP_FIXED, page.range.begin))) {
      machine::systemCall(SYS_munmap, second.begin, pageSize());
      return false;
    }
    page.writable = second.data();
  }
  pages::protect(page.range, pages::Access::Read);
  page.hot = false;
  return true;
}

void LibraryData::prepareFork() {
  for (std::size_t index = 0; index < pages_.size(); ++index) {
    Page& page = pages_[index];
    if (page.writable == page.range.data()) continue;
    pages::move(copyOfPage(page.range, MAP_PRIVATE), page.range.begin);
    machine::systemCall(SYS_munmap, page.writable, pageSize());
    page.writable = page.range.data();
    if (!page.hot) heat(index);
  }
  // glibc 2.41 takes a lock in fork with all signals blocked, when a write to a protected page is fatal.
  unprotect();
}

}  // namespace mpisim

#include "simcore/process/memory_print.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim::own_process {
namespace {

using machine::kPageSize;

// Bits of an entry in /proc/self/pagemap.
constexpr std::uint64_t kPresent = 1ULL << 63U;
constexpr std::uint64_t kSwapped = 1ULL << 62U;
constexpr std::uint64_t kOfFile = 1ULL << 61U;
constexpr std::uint64_t kExclusive = 1ULL << 56U;

constexpr std::size_t kLargestMapping = 64 * kGiB;

struct Mapping {
  Range range;
  bool isWritable = false;
  bool isShared = false;
  bool isMainStack = false;
};

Mapping mappingIn(std::string_view line) {
  Mapping mapping;
  const char* const end = line.data() + line.size();
  const char* next = std::from_chars(line.data(), end, mapping.range.begin, 16).ptr + 1;
  next = std::from_chars(next, end, mapping.range.end, 16).ptr + 1;
  mapping.isWritable = next[1] == 'w';
  mapping.isShared = next[3] == 's';
  mapping.isMainStack = line.ends_with("[stack]");
  return mapping;
}

}  // namespace

// A page of zeros counts as one that has never been touched.
Fingerprint MemoryPrinter::printOfPage(Address page) const {
  static constexpr std::array<std::byte, kPageSize> kZeros{};
  static std::array<std::byte, kPageSize> blanked;
  Bytes bytes = Range{page, page + kPageSize}.bytes();
  for (const Range& blank : blanks_) {
    if (blank.end <= page || blank.begin >= page + kPageSize) continue;
    if (bytes.data() != blanked.data()) std::ranges::copy(bytes, blanked.begin());
    bytes = blanked;
    std::fill(blanked.data() + (std::max(blank.begin, page) - page),
              blanked.data() + (std::min(blank.end, page + kPageSize) - page), std::byte{});
  }
  if (std::memcmp(bytes.data(), kZeros.data(), kPageSize) == 0) return {};
  return Fingerprint::of(bytes).add(page);
}

bool MemoryPrinter::addMapping(Range mapping, int pageMap, Fingerprint& print) {
  constexpr std::size_t kPagesAtOnce = 8192;
  for (Address page = mapping.begin; page < mapping.end;) {
    entries_.resize(std::min(kPagesAtOnce, (mapping.end - page) / kPageSize));
    const std::span room = std::as_writable_bytes(std::span(entries_));
    const auto offset = static_cast<off_t>(page / kPageSize * sizeof(std::uint64_t));
    if (pread(pageMap, room.data(), room.size(), offset) != std::ssize(room)) return false;
    for (const std::uint64_t entry : entries_) {
      const Address here = std::exchange(page, page + kPageSize);
      if ((entry & (kPresent | kSwapped)) == 0 || (entry & kOfFile) != 0) continue;
      const auto isCut = [&](const Range& blank) { return blank.end > here && blank.begin < page; };
      const bool isOwn = (entry & (kExclusive | kSwapped)) != 0;
      const auto [known, isNew] = pages_.try_emplace(here);
      if (isNew || isOwn || std::ranges::any_of(blanks_, isCut)) known.value() = printOfPage(here);
      unshared_ += isOwn ? kPageSize : 0;
      print.include(known->second);
    }
  }
  return true;
}

std::optional<Fingerprint> MemoryPrinter::print(std::vector<Range> blanks, Address stackPointer) {
  if (std::exchange(replacementsSeen_, pages::replacements) != pages::replacements) forgetPages();
  blanks_ = std::move(blanks);
  unshared_ = 0;
  const int pageMap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (pageMap < 0) return std::nullopt;
  const std::string maps = readFile("/proc/self/maps");
  std::optional<Fingerprint> print = Fingerprint{};
  for (const std::string_view line : linesOf(maps)) {
    Mapping mapping = mappingIn(line);
    const auto covers = [&](const Range& blank) {
      return blank.begin <= mapping.range.begin && blank.end >= mapping.range.end;
    };
    if (!mapping.isWritable || std::ranges::any_of(blanks_, covers)) continue;
    if (mapping.isMainStack && mapping.range.contains(stackPointer)) {
      mapping.range.begin = roundDown(stackPointer, kPageSize);
      blanks_.push_back({mapping.range.begin, stackPointer});
    }
    if (mapping.isShared || mapping.range.size() > kLargestMapping ||
        !addMapping(mapping.range, pageMap, *print)) {
      print.reset();
      break;
    }
  }
  close(pageMap);
  return print;
}

}  // namespace mpisim::own_process

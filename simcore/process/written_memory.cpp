#include "simcore/process/written_memory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "simcore/ranks/program_layout.hpp"

namespace mpisim::own_process {
namespace {

using machine::pageSize;

// Bits of an entry in /proc/self/pagemap.
constexpr std::uint64_t kPresent = 1ULL << 63U;
constexpr std::uint64_t kSwapped = 1ULL << 62U;
constexpr std::uint64_t kOfFile = 1ULL << 61U;
constexpr std::uint64_t kExclusive = 1ULL << 56U;

constexpr std::size_t kLargestMapping = 64 * kGiB;

class ProcFile {
 public:
  explicit ProcFile(const char* path) : descriptor(open(path, O_RDONLY | O_CLOEXEC)) {}
  ~ProcFile() { close(descriptor); }
  ProcFile(const ProcFile&) = delete;
  ProcFile& operator=(const ProcFile&) = delete;

  const int descriptor;
};

bool holds(const WrittenMemory::Ranges& ranges, Address page) {
  return std::ranges::any_of(
      ranges, [&](const Range& range) { return range.begin <= page && range.end >= page + pageSize(); });
}

std::uint64_t layoutNumber() { return pages::layoutChanges + filesLoadedSoFar(); }

long pageFaultsSoFar() {
  rusage usage{};
  machine::systemCall(SYS_getrusage, RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

}  // namespace

bool WrittenMemory::addMapping(std::string_view line) {
  Range range;
  const char* const end = line.data() + line.size();
  const char* next = std::from_chars(line.data(), end, range.begin, 16).ptr + 1;
  next = std::from_chars(next, end, range.end, 16).ptr + 1;
  const std::string_view rights(next, 4);
  if (line.ends_with("[stack]")) mainStack_ = range;
  // The kernel may have joined what is apart with its neighbours.
  for (const Range& hole : apart_) {
    if (range.begin < hole.begin && range.end > hole.begin && rights[1] == 'w' &&
        mappings_.size() < mappings_.capacity())
      mappings_.push_back({{std::exchange(range.begin, hole.begin), hole.begin}});
    if (hole.contains(range.begin)) range.begin = std::min(hole.end, range.end);
  }
  if (rights[1] != 'w' || range == mainStack_ || range.size() == 0) return true;
  if (rights[3] == 's' || range.size() > kLargestMapping || mappings_.size() == mappings_.capacity())
    return false;
  mappings_.push_back({range, line.find('/') != std::string_view::npos});
  return true;
}

bool WrittenMemory::listMappings() {
  const ProcFile maps("/proc/self/maps");
  const std::span text(reinterpret_cast<char*>(entries_.data()), sizeof entries_);
  mappings_.clear();
  for (std::size_t kept = 0;;) {
    const ssize_t got = read(maps.descriptor, &text[kept], text.size() - kept);
    if (got <= 0) return got == 0;
    std::string_view rest(text.data(), kept + got);
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      if (!addMapping(rest.substr(0, end))) return false;
    }
    std::memmove(text.data(), rest.data(), kept = rest.size());
  }
}

template <class Visit>
bool WrittenMemory::visitPages(Visit visit) {
  // Reading past a short gap is quicker than another system call.
  constexpr std::size_t kShortGap = 32;
  const ProcFile pageMap("/proc/self/pagemap");
  Range read;
  for (auto mapping = mappings_.begin(); mapping != mappings_.end(); ++mapping) {
    for (Address page = mapping->range.begin; page < mapping->range.end; page += pageSize()) {
      if (!read.contains(page)) {
        auto last = mapping;
        while (last + 1 != mappings_.end() && last[1].range.begin - last->range.end <= kShortGap * pageSize())
          ++last;
        read = {page, std::min(last->range.end, page + entries_.size() * pageSize())};
        const auto size = static_cast<ssize_t>(read.size() / pageSize() * sizeof entries_[0]);
        if (pread(pageMap.descriptor, entries_.data(), size,
                  static_cast<off_t>(page / pageSize() * sizeof entries_[0])) != size)
          return false;
      }
      if (!visit(page, entries_[(page - read.begin) / pageSize()], *mapping)) return false;
    }
  }
  return true;
}

// A page of zeros counts as one that has never been touched.
Fingerprint WrittenMemory::printOf(const std::byte* contents, Address page) const {
  static constexpr Page kZeros{};
  if (holds(unprinted_, page)) return {};
  for (const Range& blank : unprinted_) {
    if (blank.end <= page || blank.begin >= page + pageSize()) continue;
    if (contents != blanked_.data())
      contents = static_cast<std::byte*>(std::memcpy(blanked_.data(), contents, pageSize()));
    std::fill(blanked_.data() + (std::max(blank.begin, page) - page),
              blanked_.data() + (std::min(blank.end, page + pageSize()) - page), std::byte{});
  }
  return std::memcmp(contents, kZeros.data(), pageSize()) == 0
             ? Fingerprint{}
             : Fingerprint::of({contents, pageSize()}).add(page);
}

bool WrittenMemory::survey() {
  setBase(0);
  surveyed_ = {};
  bytesSurveyed_ = 0;
  return listMappings() && visitPages([this](Address page, std::uint64_t entry, const Mapping& mapping) {
           if ((entry & (kPresent | kSwapped)) != 0 || mapping.isOfFile)
             surveyed_.include(printOf(reinterpret_cast<const std::byte*>(page), page));
           bytesSurveyed_ += (entry & kExclusive) != 0 ? pageSize() : 0;
           return true;
         });
}

void WrittenMemory::setBase(int process) {
  base_ = process;
  layoutAtBase_ = layoutNumber();
  faultsSeen_ = 0;
  known_.clear();
  changes_.clear();
}

bool WrittenMemory::learnEarlierState(Address page, int baseMemory) {
  const auto place = std::ranges::lower_bound(known_, page, {}, &Changed::address);
  if (place != known_.end() && place->address == page) return true;
  if (known_.size() == kMostChanged) return false;
  Page& contents = knownPages_[known_.size()];
  if (pread(baseMemory, contents.data(), pageSize(), static_cast<off_t>(page)) !=
      static_cast<ssize_t>(pageSize()))
    return false;
  known_.insert(place, {page, printOf(contents.data(), page), &contents});
  return true;
}

bool WrittenMemory::findOwnPages() {
  // A page stops being shared only by a fault.
  if (faultsSeen_ != 0 && faultsSeen_ == pageFaultsSoFar()) return true;
  std::array<char, 32> path{};
  fmt::format_to_n(path.data(), path.size() - 1, "/proc/{}/mem", base_);
  const ProcFile baseMemory(path.data());
  faultsSeen_ = pageFaultsSoFar();
  return baseMemory.descriptor >= 0 && visitPages([&](Address page, std::uint64_t entry, const Mapping&) {
           return (entry & (kExclusive | kSwapped)) == 0 || (entry & kOfFile) != 0 ||
                  learnEarlierState(page, baseMemory.descriptor);
         });
}

bool WrittenMemory::findChanges() {
  if (base_ == 0 || layoutAtBase_ != layoutNumber()) return false;
  if (!findOwnPages()) {
    setBase(0);
    return false;
  }
  changes_.clear();
  for (const Changed& page : known_) {
    if (std::memcmp(page.before, reinterpret_cast<const void*>(page.address), pageSize()) != 0)
      changes_.push_back(page);
  }
  return true;
}

void WrittenMemory::populate(Range apart) {
  const bool hasSeenAll = faultsSeen_ == pageFaultsSoFar();
  const Range whole = widened(apart);
  machine::systemCall(SYS_madvise, whole.begin, whole.size(), MADV_POPULATE_WRITE);
  if (hasSeenAll) faultsSeen_ = pageFaultsSoFar();
}

Fingerprint WrittenMemory::print() const {
  Fingerprint print = surveyed_;
  for (const Changed& page : changes_) {
    print.exclude(page.printBefore);
    print.include(printOf(reinterpret_cast<const std::byte*>(page.address), page.address));
  }
  return print;
}

}  // namespace mpisim::own_process

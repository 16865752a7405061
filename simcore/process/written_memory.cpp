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

Fingerprint WrittenMemory::printOf(const std::byte* contents, Address sheet, LineSet lines) const {
  alignas(kLineSize) std::array<std::byte, kSheetSize> blanked;
  for (const Range& blank : unprinted_) {
    if (blank.end <= sheet || blank.begin >= sheet + kSheetSize) continue;
    if (blank.begin <= sheet && blank.end >= sheet + kSheetSize) return {};
    if (contents != blanked.data())
      contents = static_cast<std::byte*>(std::memcpy(blanked.data(), contents, kSheetSize));
    std::fill(blanked.data() + (std::max(blank.begin, sheet) - sheet),
              blanked.data() + (std::min(blank.end, sheet + kSheetSize) - sheet), std::byte{});
  }
  return printOfLines(contents, sheet, lines);
}

bool WrittenMemory::survey() {
  setBase(0);
  surveyed_ = {};
  bytesSurveyed_ = 0;
  return listMappings() && visitPages([this](Address page, std::uint64_t entry, const Mapping& mapping) {
           const bool isInUse = (entry & (kPresent | kSwapped)) != 0 || mapping.isOfFile;
           for (Address sheet = page; isInUse && sheet < page + pageSize(); sheet += kSheetSize)
             surveyed_.include(printOf(reinterpret_cast<const std::byte*>(sheet), sheet, kAllLines));
           bytesSurveyed_ += (entry & kExclusive) != 0 ? pageSize() : 0;
           return true;
         });
}

void WrittenMemory::setBase(int process) {
  base_ = process;
  layoutAtBase_ = layoutNumber();
  faultsSeen_ = 0;
  known_.clear();
}

bool WrittenMemory::learnEarlierState(Address page, int baseMemory) {
  auto place = std::ranges::lower_bound(known_, page, {}, &Sheet::address);
  if (place != known_.end() && place->address == page) return true;
  const std::size_t used = known_.size() * kSheetSize;
  if (used == kMostOwnPages * pageSize() ||
      pread(baseMemory, &bytesBefore_[used], pageSize(), static_cast<off_t>(page)) !=
          static_cast<ssize_t>(pageSize()))
    return false;
  for (std::size_t offset = 0; offset < pageSize(); offset += kSheetSize)
    place = known_.insert(place, {page + offset, &bytesBefore_[used + offset]}) + 1;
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
  for (Sheet& sheet : known_) {
    if (sheet.changed != 0 || std::memcmp(sheet.now(), sheet.before, kSheetSize) != 0)
      sheet.changed = linesThatDiffer(sheet.now(), sheet.before);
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
  for (const Sheet& sheet : known_) {
    if (sheet.changed == 0) continue;
    print.exclude(printOf(sheet.before, sheet.address, sheet.changed));
    print.include(printOf(sheet.now(), sheet.address, sheet.changed));
  }
  return print;
}

}  // namespace mpisim::own_process

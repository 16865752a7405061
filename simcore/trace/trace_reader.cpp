#include "simcore/trace/trace_reader.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "simcore/trace/trace_format.hpp"

namespace mpisim {
namespace {

using namespace trace_format;

const char* lasting(std::string_view name) {
  static std::set<std::string> names;
  return names.emplace(name).first->c_str();
}

// A program that tramples on memory can damage the worker's buffer, so no length is trusted.
// Once a read has failed, good() stays false and the values mean nothing.
class Input {
 public:
  explicit Input(const std::string& path) {
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const off_t size = ::lseek(file, 0, SEEK_END);
    void* mapped = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    ::close(file);
    if (mapped != MAP_FAILED)
      rest_ = whole_ = {static_cast<const char*>(mapped), static_cast<std::size_t>(size)};
  }
  ~Input() { ::munmap(const_cast<char*>(whole_.data()), whole_.size()); }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  bool good() const { return good_; }

  std::uint8_t byte() {
    const std::string_view one = text(1);
    return one.empty() ? 0 : one.front();
  }

  [[gnu::always_inline]] std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint8_t part = byte();
      value |= std::uint64_t{part & 0x7fU} << shift;
      if (part < 0x80) break;
    }
    return value;
  }

  Seconds time() {
    Seconds value = 0;
    text(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string_view text(std::uint64_t size) {
    if (size > rest_.size()) [[unlikely]] {
      good_ = false;
      return {};
    }
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

 private:
  std::string_view whole_;
  std::string_view rest_;
  bool good_ = true;
};

}  // namespace

bool readTrace(const std::string& path, int ranks, TraceSink& sink) {
  Input input(path);
  if (input.text(kTraceMagic.size()) != kTraceMagic) return false;
  std::vector<TraceOrigin> origins;
  std::vector<Seconds> clocks(ranks);
  TraceEvent event;
  while (true) {
    const std::uint8_t head = input.byte();
    if (head == kEnd) return true;
    if (head == kDefineOrigin) {
      const Address site = input.number();
      origins.push_back({site, lasting(input.text(input.number()))});
      continue;
    }
    event.kind = static_cast<TraceKind>(head & kKindMask);
    if (!(head & kSameRank)) event.rank = static_cast<RankId>(input.number());
    if (!(head & kSameTime)) event.time = input.time();
    const std::uint64_t origin = input.number();
    event.operation = input.number();
    event.request = input.number();
    event.peer = static_cast<RankId>(input.number() - kWildcardBias);
    event.tag = static_cast<int>(input.number() - kWildcardBias);
    event.bytes = input.number();
    event.link = input.number();
    event.text = carriesText(event.kind) ? input.text(input.number()) : std::string_view();
    if (!input.good() || origin >= origins.size()) return false;
    if (event.kind > TraceKind::Finding) return false;
    if (event.rank < 0 || event.rank >= ranks || !std::isfinite(event.time)) return false;
    event.origin = origins[origin];
    TraceEvent inOrder = event;
    inOrder.time = clocks[event.rank] = std::max(clocks[event.rank], event.time);
    sink.record(inOrder);
  }
}

}  // namespace mpisim

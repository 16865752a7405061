#include "simcore/trace/trace_reader.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>
#include <vector>

#include "simcore/trace/trace_format.hpp"

namespace mpisim {
namespace {

using namespace trace_format;

// A program that tramples on memory can damage the worker's buffer, so no length is trusted.
constexpr std::uint64_t kLongestText = std::uint64_t{1} << 30;

const char* lasting(const std::string& name) {
  static std::set<std::string> names;
  return names.insert(name).first->c_str();
}

// Once a read has failed, good() stays false and the values mean nothing.
class Input {
 public:
  explicit Input(const std::string& path) : good_(file_.open(path, std::ios::in | std::ios::binary)) {}

  bool good() const { return good_; }

  std::uint8_t byte() {
    const int value = file_.sbumpc();
    if (value != std::filebuf::traits_type::eof()) return value;
    good_ = false;
    return 0;
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint8_t part = byte();
      value |= std::uint64_t{part & 0x7fU} << shift;
      if (part < 0x80) break;
    }
    return value;
  }

  void raw(void* into, std::streamsize size) { good_ &= file_.sgetn(static_cast<char*>(into), size) == size; }

  const std::string& text(std::uint64_t size) {
    good_ &= size <= kLongestText;
    text_.resize(good_ ? size : 0);
    raw(text_.data(), static_cast<std::streamsize>(text_.size()));
    return text_;
  }

 private:
  std::filebuf file_;
  bool good_;
  std::string text_;
};

}  // namespace

bool readTrace(const std::string& path, int ranks, TraceSink& sink) {
  Input input(path);
  if (input.text(kTraceMagic.size()) != kTraceMagic) return false;
  std::vector<Origin> origins;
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
    if (!(head & kSameTime)) input.raw(&event.time, sizeof event.time);
    const std::uint64_t origin = input.number();
    event.operation = input.number();
    event.request = input.number();
    event.peer = static_cast<RankId>(input.number() - kWildcardBias);
    event.tag = static_cast<int>(input.number() - kWildcardBias);
    event.bytes = input.number();
    event.link = input.number();
    event.text = carriesText(event.kind) ? input.text(input.number()) : std::string_view();
    if (!input.good() || origin >= origins.size()) return false;
    if (event.rank < 0 || event.rank >= ranks || !std::isfinite(event.time)) return false;
    event.origin = origins[origin];
    TraceEvent inOrder = event;
    inOrder.time = clocks[event.rank] = std::max(clocks[event.rank], event.time);
    sink.record(inOrder);
  }
}

}  // namespace mpisim

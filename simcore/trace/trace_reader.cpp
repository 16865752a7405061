#include "simcore/trace/trace_reader.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "simcore/trace/trace_format.hpp"

namespace mpisim {
namespace {

using namespace trace_format;

const char* lasting(std::string_view name) {
  static std::set<std::string> names;
  return names.emplace(name).first->c_str();
}

}  // namespace

// Once the bytes have run out, good() stays false and the values mean nothing.
class TraceReader::Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  std::size_t left() const { return rest_.size(); }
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
  std::string_view rest_;
  bool good_ = true;
};

void TraceReader::read(std::string_view piece) {
  // No one write of a program's is longer, but one that tramples on memory can damage a length.
  constexpr std::size_t kLongestRecord = std::size_t{1} << 31;
  if (unread_.size() > kLongestRecord) state_ = State::Damaged;
  if (state_ > State::Reading) return;
  unread_ += piece;
  Input input(unread_);
  std::size_t left = 0;
  while (input.good() && state_ <= State::Reading) {
    left = input.left();
    readRecord(input);
  }
  unread_.erase(0, unread_.size() - left);
}

// A record that is cut short changes nothing.
void TraceReader::readRecord(Input& input) {
  if (state_ == State::AtStart) {
    const std::string_view magic = input.text(kTraceMagic.size());
    if (input.good()) state_ = magic == kTraceMagic ? State::Reading : State::Damaged;
    return;
  }
  const std::uint8_t head = input.byte();
  if (head == kEnd) {
    state_ = State::Ended;
  } else if (head == kDefineOrigin) {
    const Address site = input.number();
    const std::string_view call = input.text(input.number());
    if (input.good()) origins_.push_back({site, lasting(call)});
  } else {
    readEvent(head, input);
  }
}

void TraceReader::readEvent(std::uint8_t head, Input& input) {
  TraceEvent event{.kind = static_cast<TraceKind>(head & kKindMask)};
  event.rank = head & kSameRank ? lastRank_ : static_cast<RankId>(input.number());
  event.time = head & kSameTime ? lastTime_ : input.time();
  const std::uint64_t origin = input.number();
  event.operation = input.number();
  event.request = input.number();
  event.peer = static_cast<RankId>(input.number() - kWildcardBias);
  event.tag = static_cast<int>(input.number() - kWildcardBias);
  event.bytes = input.number();
  event.link = input.number();
  event.text = carriesText(event.kind) ? input.text(input.number()) : std::string_view();
  if (!input.good()) return;
  if (origin >= origins_.size() || event.kind > TraceKind::Thread || event.rank < 0 ||
      event.rank >= std::ssize(clocks_) || !std::isfinite(event.time)) {
    state_ = State::Damaged;
    return;
  }
  lastRank_ = event.rank;
  lastTime_ = event.time;
  event.origin = origins_[origin];
  event.time = clocks_[event.rank] = std::max(clocks_[event.rank], event.time);
  sink_.record(event);
}

}  // namespace mpisim

#include "simcore/trace/trace_writer.hpp"

#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <map>
#include <string>

#include "simcore/trace/trace_format.hpp"

namespace mpisim {
namespace {

using namespace trace_format;

[[gnu::always_inline]] inline char* putNumber(char* out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

class TraceWriter final : public TraceSink {
 public:
  explicit TraceWriter(int file) : file_(file) { putText(kTraceMagic); }
  ~TraceWriter() override {
    *next_++ = static_cast<char>(kEnd);
    flush();
    ::close(file_);
  }
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;

  void record(const TraceEvent& event) override {
    const std::uint32_t origin = numberOf(event.origin);
    const auto time = std::bit_cast<std::uint64_t>(event.time);
    const bool sameRank = event.rank == rank_;
    const bool sameTime = time == time_;
    char* out = next_;
    *out++ = static_cast<char>(static_cast<std::uint8_t>(event.kind) | (sameRank ? kSameRank : 0) |
                               (sameTime ? kSameTime : 0));
    if (!sameRank) out = putNumber(out, static_cast<std::uint32_t>(event.rank));
    std::memcpy(out, &time, sizeof time);
    out += sameTime ? 0 : sizeof time;
    out = putNumber(out, origin);
    out = putNumber(out, event.operation);
    out = putNumber(out, event.request);
    out = putNumber(out, static_cast<std::uint32_t>(event.peer) + kWildcardBias);
    out = putNumber(out, static_cast<std::uint32_t>(event.tag) + kWildcardBias);
    out = putNumber(out, event.bytes);
    next_ = putNumber(out, event.link);
    rank_ = event.rank;
    time_ = time;
    if (carriesText(event.kind)) {
      next_ = putNumber(next_, event.text.size());
      putText(event.text);
    }
    if (next_ >= buffer_.data() + kCapacity) flush();
  }

 private:
  static constexpr std::size_t kCapacity = std::size_t{128} << 10;
  static constexpr std::size_t kLargestRecord = 128;  // without its text
  static constexpr std::size_t kRecentOrigins = 1024;

  struct RecentOrigin {
    Address site = 0;
    const char* call = nullptr;
    std::uint32_t number = 0;
  };

  std::uint32_t numberOf(const TraceOrigin& origin) {
    RecentOrigin& recent = recent_[(origin.site ^ reinterpret_cast<Address>(origin.call)) % kRecentOrigins];
    if (recent.site != origin.site || recent.call != origin.call) [[unlikely]] {
      recent = {origin.site, origin.call, define(origin)};
    }
    return recent.number;
  }

  [[gnu::noinline]] std::uint32_t define(const TraceOrigin& origin) {
    const std::string_view call = origin.call;
    const auto [entry, isNew] = origins_.try_emplace({origin.site, std::string(call)}, origins_.size());
    if (isNew) {
      *next_++ = static_cast<char>(kDefineOrigin);
      next_ = putNumber(putNumber(next_, origin.site), call.size());
      putText(call);
    }
    return entry->second;
  }

  // Leaves room for one more record.
  void putText(std::string_view text) {
    if (next_ - buffer_.data() + text.size() < kCapacity) {
      next_ += text.copy(next_, text.size());
      return;
    }
    flush();
    writeOut(text);
  }

  void flush() {
    writeOut({buffer_.data(), next_});
    next_ = buffer_.data();
  }

  void writeOut(std::string_view bytes) {
    while (!bytes.empty() && !failed_) {
      const ssize_t written = ::write(file_, bytes.data(), bytes.size());
      if (written > 0) {
        bytes.remove_prefix(written);
      } else {
        failed_ = errno != EINTR;
      }
    }
  }

  int file_;
  bool failed_ = false;
  RankId rank_ = 0;
  std::uint64_t time_ = 0;
  std::array<RecentOrigin, kRecentOrigins> recent_{};
  std::map<std::pair<Address, std::string>, std::uint32_t> origins_;
  std::array<char, kCapacity + kLargestRecord> buffer_{};
  char* next_ = buffer_.data();
};

}  // namespace

std::unique_ptr<TraceSink> openTraceWriter(int descriptor) {
  return std::make_unique<TraceWriter>(descriptor);
}

}  // namespace mpisim

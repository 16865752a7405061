#pragma once

#include <functional>
#include <map>
#include <string>

#include "simcore/base/ids.hpp"

namespace mpisim {

// Holds back each rank's unfinished line, so that lines of different ranks do not mix.
class LineBuffers {
 public:
  using Emit = std::function<void(RankId rank, int stream, std::string_view lines)>;

  void write(RankId rank, int stream, std::string_view text, const Emit& emit) {
    constexpr std::size_t kLongestLine = 1U << 20U;
    const std::size_t whole = text.rfind('\n') + 1;
    auto entry = unfinished_.find({rank, stream});
    if (entry == unfinished_.end()) {
      if (whole == text.size()) return emit(rank, stream, text);
      entry = unfinished_.try_emplace({rank, stream}).first;
    }
    std::string& line = entry->second;
    line += text.substr(0, whole);
    if (whole > 0 || line.size() > kLongestLine) {
      emit(rank, stream, line);
      line.clear();
    }
    line += text.substr(whole);
    if (line.empty()) unfinished_.erase(entry);
  }

  void flush(RankId rank, const Emit& emit) { flushRange(rank, rank + 1, emit); }
  void flushAll(const Emit& emit) { flushRange(0, std::numeric_limits<RankId>::max(), emit); }

 private:
  void flushRange(RankId first, RankId end, const Emit& emit) {
    auto entry = unfinished_.lower_bound({first, 0});
    for (; entry != unfinished_.end() && entry->first.first < end; entry = unfinished_.erase(entry)) {
      emit(entry->first.first, entry->first.second, entry->second);
    }
  }

  std::map<std::pair<RankId, int>, std::string> unfinished_;
};

}  // namespace mpisim

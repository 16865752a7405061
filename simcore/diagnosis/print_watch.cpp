#include "simcore/diagnosis/print_watch.hpp"

#include <fmt/core.h>

namespace mpisim {

bool PrintWatch::repeats(RankHost& host, RankId rank, const Fingerprint& outside) {
  // The first looks leave time for what the engine has left on the stack to be scrubbed.
  constexpr std::uint64_t kLandmarkLook = 8;
  constexpr std::uint64_t kBytesReadPerWrite = 32;
  const std::uint64_t look = writes_ - std::bit_floor(writes_);
  if (look < kLandmarkLook || host.stateSize(rank) > writes_ * kBytesReadPerWrite) return false;
  const Fingerprint print = host.printWithoutTallies(rank).add(outside);
  if (look > kLandmarkLook) return print == landmark_;
  landmark_ = print;
  return false;
}

Finding PrintWatch::repeatFinding(RankHost& host, RankId rank) const {
  return {
      FindingKind::Deadlock,
      "endless-loop",
      fmt::format(
          "rank {} prints in a loop that changes nothing and waits for no other rank, so it never ends",
          rank),
      {{{rank}, host.backtrace(rank), "", "prints for ever"}},
      {"Only rank 0 gets standard input. At its end, or at text that does not fit, scanf fails every time."},
      "Check the condition of this loop. If it reads input, leave it when the reading fails."};
}

Finding PrintWatch::budgetFinding(RankHost& host, RankId rank) const {
  return {FindingKind::Deadlock,
          "endless-loop",
          fmt::format("rank {} was stopped after printing {} bytes without waiting for another rank", rank,
                      bytes_),
          {{{rank}, host.backtrace(rank), "", "was still printing here"}},
          {},
          "Check the condition of this loop. If the output really is that long, raise the budget with "
          "--spin-limit."};
}

}  // namespace mpisim

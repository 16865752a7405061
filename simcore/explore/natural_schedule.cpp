#include "simcore/explore/natural_schedule.hpp"

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/rules/line_buffers.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostOutputKept = 64U << 20U;

}  // namespace

void NaturalSchedule::play(Outcome& outcome) {
  playOnce();
  // Whether its receive was sure to be posted can be told only by an execution that expects a ready send.
  // With many ranks, the same holds for a race on a file.
  const ProgramTraits& traits = path_.context.traits;
  const bool filesWentUnlogged = path_.job.ranks > kMostRanksThatLogAllFiles && traits.files.shared() > 0;
  if ((traits.makesReadySends || filesWentUnlogged) && !result_.stopped) playOnce();
  if (result_.stopped && !path_.context.refusal)
    outcome.standstill = {placesOfRanks(path_.execution().scene()), lastLines_.all()};
  const SearchOptions& options = path_.job.search;
  outcome.schedules = result_.stopped || options.shard > 1 ? 0 : 1;
  outcome.programStatus = path_.execution().now.status;
  outcome.simulatedSeconds = latestClock(path_.execution().now);
  path_.comparesOutput = keptAllOutput_ && options.mostOutputs == 0 && !result_.stuck &&
                         !path_.log.hasFault() && path_.log.isNew(outputDiffers(0, "", 0, ""));
  if (!keptAllOutput_ && !result_.stopped)
    outcome.remarks.emplace_back("The output is too long to be compared between schedules.");
}

bool NaturalSchedule::leavesMoreToSee() const {
  const bool hasRivals = !path_.context.onlyWildcardsWereChosen || path_.context.sends.anyWildcardHasRivals();
  return !result_.stopped &&
         ((result_.choices > 0 && hasRivals) || result_.stuck || path_.context.traits.choices() > 0);
}

void NaturalSchedule::playOnce() {
  Printout& printout = path_.reference;
  printout.assign(path_.job.ranks, {});
  pieces_.clear();
  lastLines_ = {};
  std::size_t size = 0;
  path_.context.settings.print = [&](RankId rank, int stream, std::string_view text) {
    size += text.size() + sizeof(Piece);
    lastLines_.note(rank, text);
    if (size > kMostOutputKept) {
      path_.context.keepsOutput = false;
      return;
    }
    printout[rank][stream - 1] += text;
    pieces_.push_back({rank, stream, text.size()});
  };
  result_ = mpisim::play(path_, {});
  path_.context.settings.print = nullptr;
  keptAllOutput_ = size <= kMostOutputKept;
  adopt(result_, path_.log);
  path_.noteOutput([this] { return result_.schedule; });
  findingCount_ = path_.log.entries().size();
}

void NaturalSchedule::print(const Surroundings& surroundings) const {
  LineBuffers lines;
  std::vector<std::array<std::size_t, 2>> printed(path_.job.ranks);
  for (const auto [rank, stream, length] : pieces_) {
    std::size_t& offset = printed[rank][stream - 1];
    lines.write(rank, stream, std::string_view(path_.reference[rank][stream - 1]).substr(offset, length),
                surroundings.print);
    offset += length;
  }
  lines.flushAll(surroundings.print);
}

}  // namespace mpisim

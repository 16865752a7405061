#include "simcore/computing/sampler.hpp"

#include "simcore/base/random_bits.hpp"

namespace mpisim {
namespace {

// All in instructions.
constexpr int kMeanInterval = 32'000;
constexpr int kShortestSample = 3'000;
constexpr int kLongestSample = 48'000;
constexpr int kLeastMeasured = 100;
constexpr int kMostDebt = 16 * kShortestSample;
// One instruction is traced in the time of this many typical ones.
constexpr int kSamplingPeriod = 280;

// Only a thread that computes much is worth the memory of a predictor of its own.
constexpr int kSamplesBeforeTraining = 12;
constexpr int kSamplesAveraged = 6;
// After so many that agree closely, samples thin out, to a quarter at most.
constexpr int kSteadySamples = 4;
constexpr int kMostSteadySamples = 4 * kSteadySamples;

// By more than this share of the quicker one.
bool differ(Pace one, Pace other, int share) {
  const Ticks least = std::min(one.ticks, other.ticks);
  return (std::max(one.ticks, other.ticks) - least) * share > least;
}

}  // namespace

std::vector<Sampler::Loop>::iterator Sampler::findLoop() {
  return std::ranges::lower_bound(loops_, site_, {}, &Loop::site);
}

AlgebraCall& Sampler::algebraCall() {
  if (!algebraCall_) algebraCall_ = std::make_unique<AlgebraCall>();
  return *algebraCall_;
}

int Sampler::look(Address site) {
  site_ = site;
  const auto loop = findLoop();
  const bool isKnown = loop != loops_.end() && loop->site == site;
  pace_ = isKnown ? loop->pace : usualPace_;
  // Slow code leaves more time for sampling. Going by the latest pace, one quick sample of a slow loop would
  // stand for longer than the others.
  const Ticks typical = Pace{}.ticks;
  const Ticks earned = kMeanInterval / kSamplingPeriod *
                       std::min<Ticks>(isKnown ? loop->slowestOfLate : pace_.ticks, 8 * typical) / typical;
  // A loop whose samples tell nothing new needs fewer.
  credit_ += earned * kSteadySamples / std::max(isKnown ? loop->steadySamples : 0, kSteadySamples);

  // A thread that does little has short samples, so that it can afford several.
  const std::int64_t wanted = std::min<std::int64_t>(kShortestSample + samples_ * 600, kLongestSample);
  if (!isKnown && credit_ > -kMostDebt) {
    length_ = static_cast<int>(std::clamp<std::int64_t>(credit_, kShortestSample, wanted));
  } else {
    length_ = credit_ >= wanted ? static_cast<int>(wanted) : 0;
  }
  return length_;
}

void Sampler::learn(std::span<const TracedStep> trace, const Core& core) {
  if (samples_ == kSamplesBeforeTraining) predictor_ = std::make_unique<BranchPredictor>();
  const auto [work, linesUsed, scattered] = replaySample(trace, core, resident_, predictor_.get());
  const auto place = findLoop();
  const bool isKnown = place != loops_.end() && place->site == site_;
  // The first sample of each loop finds the starts of its arrays, which would so seem to stay in the caches.
  if (isKnown) resident_.noteUse(linesUsed, core);
  if (isKnown && scattered) resident_.noteScatteredUse(linesUsed, core);
  credit_ -= length_;
  samples_ = std::min(samples_ + 1, kLongestSample);
  Loop& loop = isKnown ? *place : *loops_.insert(place, {site_});
  // Less than that lies between two MPI calls.
  if (work.instructions >= kLeastMeasured) {
    const Pace measured = Pace::of(work);
    // A loop that has got other data is not held to its past.
    loop.samples = differ(measured, loop.pace, 2) ? 1 : std::min(loop.samples + 1, kSamplesAveraged);
    loop.steadySamples =
        differ(measured, loop.pace, 8) ? 0 : std::min(loop.steadySamples + 1, kMostSteadySamples);
    loop.slowestOfLate = std::max(measured.ticks, loop.slowestOfLate - loop.slowestOfLate / 8);
    loop.pace = loop.pace.towards(measured, loop.samples);
    usualPace_ = usualPace_.towards(measured, std::min(samples_, kSamplesAveraged));
  }
  pace_ = loop.pace;
}

int Sampler::nextInterval() {
  // The first are shorter, for programs that compute little.
  const std::int64_t mean = std::min<std::int64_t>(kMeanInterval, 4'000 + 1'000 * looks_);
  return static_cast<int>(mean / 2 + randomBits({++looks_}) % mean);
}

}  // namespace mpisim

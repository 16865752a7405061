#include "simcore/ranks/metering.hpp"

#include <cerrno>

#include "simcore/base/engine_scope.hpp"
#include "simcore/computing/library_work.hpp"
#include "simcore/computing/modelled_addresses.hpp"
#include "simcore/computing/sampler.hpp"
#include "simcore/ranks/address_map.hpp"

namespace mpisim {
namespace {

// The program has made no call, so it must not see errno change.
class ModelScope {
 public:
  ModelScope() = default;
  ~ModelScope() { errno = error_; }
  ModelScope(const ModelScope&) = delete;
  ModelScope& operator=(const ModelScope&) = delete;

 private:
  EngineScope engine_;
  int error_ = errno;
};

void stopTracing() {
  hookArea.watching = HookArea::Nothing;
  hookArea.watchedLimit = HookArea::kAtOnce;
  hookArea.traceRoom = 0;
}

}  // namespace

void Meter::DeleteSampler::operator()(Sampler* sampler) const { delete sampler; }

void Metering::start(std::size_t (*bytesInUse)()) {
  bytesInUse_ = bytesInUse;
  const AddressMap& map = addressMap();
  modelledAddresses = {
      map.threadStacks.end,
      {{{map.bootHeap.begin, map.bootHeap.size()}, {map.mappedFiles.begin, map.mappedFiles.size()}}}};
  hookArea.metering = true;
  hookArea.accessMissed = {hookArea.accessTraced, hookArea.accessTraced};
  stopTracing();
}

Sampler& Metering::sampler() {
  if (!meter_->sampler_) meter_->sampler_.reset(new Sampler);
  return *meter_->sampler_;
}

AlgebraCall& Metering::algebraCall() {
  const ModelScope scope;
  return sampler().algebraCall();
}

[[gnu::noinline]] Work Metering::restartAndTakeAll(std::uint64_t count, std::uint64_t instructions) {
  restart(count);
  return take(instructions);
}

void Metering::passGate(Address site, bool mustLeave) {
  if (core() == nullptr) {
    hookArea.plainLimit = HookArea::kNoLimit;
    if (meter_ == nullptr) renewSlice();
    return;
  }
  const auto count = static_cast<std::int64_t>(instruction_counter::countIn(mpisim_executed));
  const bool due = count - charged_ >= meter_->untilLook_;
  if (isTracing() ? !due && !mustLeave : !due || mustLeave) return;

  const ModelScope scope;
  if (isTracing()) {
    endSample();
  } else if (const int length = sampler().look(site); length > 0) {
    sampler().resident().setBytesInUse(bytesInUse_());
    // The interval that has led here waits for what the sample will say, as far as it was spent in loops.
    if (count - charged_ > meter_->untilLook_ + length) {
      work_ += Work::typical(count - charged_ - std::max<std::int64_t>(meter_->untilLook_, 0));
      charged_ = count - std::max<std::int64_t>(meter_->untilLook_, 0);
    }
    meter_->untilLook_ = count - charged_ + length;
    hookArea.watching = HookArea::Accesses;
    hookArea.traceRoom = hookArea.trace.size();
    hookArea.watchedLimit = counterAtLook();
    hookArea.plainLimit = HookArea::kAtOnce;
    return;
  }
  meter_->pace_ = sampler().pace();
  charge(count);
  meter_->untilLook_ = sampler().nextInterval();
  awaitLook();
}

// Each pause comes twice as late as the one before. They end long before a loop could be proved endless,
// which happens by real time.
bool Metering::takePause() {
  constexpr std::uint64_t kFirstPause = 1U << 19U;  // instructions
  constexpr int kMostPauses = 7;
  return pausing_ = core() != nullptr && !isTracing() && meter_->pauses_ < kMostPauses &&
                    instruction_counter::countIn(mpisim_executed) >= kFirstPause << meter_->pauses_;
}

void Metering::endSample() {
  const ModelScope scope;
  const auto trace = std::span(hookArea.trace).subspan(hookArea.traceRoom);
  stopTracing();
  sampler().learn(trace, meter_->core_->among(meter_->busyCores_));
  meter_->pace_ = sampler().pace();
}

void Metering::copy(Address destination, Address source, std::uint64_t bytes) {
  if (core() == nullptr) return;
  const ModelScope scope;
  ResidentMemory& resident = sampler().resident();
  resident.setBytesInUse(bytesInUse_());
  const Work work = workOfCopy(destination, source, bytes, *meter_->core_, resident);
  work_ += work;
  charged_ += static_cast<std::int64_t>(work.instructions);
  (isTracing() ? hookArea.watchedLimit : hookArea.plainLimit) = counterAtLook();
}

void Metering::addFoldedBytes(std::int64_t bytes) {
  if (core() == nullptr) return;
  const ModelScope scope;
  sampler().resident().addFoldedBytes(bytes);
}

void Metering::waive(const std::function<void()>& work) {
  if (core() == nullptr) return work();
  if (isTracing()) endSample();
  const std::uint64_t before = mpisim_executed;
  running_ = false;
  work();
  mpisim_executed = std::min(before, mpisim_executed);
  running_ = meter_ != nullptr;
  if (running_ && !isTracing()) awaitLook();
}

void Metering::abandon() {
  running_ = false;
  if (std::exchange(meter_, nullptr) == nullptr) return;
  abandoned_ = true;
  charged_ = 0;
  work_ = {};
  stopTracing();
  hookArea.plainLimit = HookArea::kNoLimit;
}

}  // namespace mpisim

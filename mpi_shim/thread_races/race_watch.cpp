#include "mpi_shim/thread_races/race_watch.hpp"

#include <cstring>

#include "mpi_shim/core/lifecycle.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/thread_races/race_finding.hpp"
#include "mpi_shim/threads/turns.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/heap/sanitizer_heap.hpp"

namespace mpisim::threads {
namespace {

using shim::Access;

constexpr Range kAllMemory{machine::kSmallestPageSize, ~Address{} >> 1U};
// Stands for MPI among the objects that threads release and acquire.
constexpr Address kMpiObject = 1;

// The detector leaves the engine's addresses on the stack, where they would end up in the rank's state.
[[gnu::noinline]] void wipeDetectorsFrames() {
  std::array<char, 2048> frames;
  explicit_bzero(frames.data(), frames.size());
}

std::vector<ThreadId> activeIds() {
  std::vector<ThreadId> ids;
  for (const Context* thread : static_cast<const Scheduler*>(this_rank::threads.scheduler)->all()) {
    if (thread != nullptr && thread->isActive()) ids.push_back(thread->id);
  }
  return ids;
}

// While the rank runs, its detector lies in the engine's heap. Whenever it stops, all that can still matter
// is packed into its own, in a form that does not depend on how it came about.
class RaceWatch final : public shim::Watch {
 public:
  static RaceWatch* ifActive() {
    RaceWatch* watch = this_rank::mpiState != nullptr ? shim::findRankLocal<RaceWatch>() : nullptr;
    return watch != nullptr && watch->active() ? watch : nullptr;
  }
  // Null under `run`, and with a sanitizer's heap, which does not say when it frees a block.
  static RaceWatch* started() {
    if (!port::exploring() || hasSanitizer()) return nullptr;
    RaceWatch& watch = shim::rankLocal<RaceWatch>();
    if (!watch.active()) watch.start(kAllMemory, Sees::ReadsAndWrites, Told::InRuns);
    return &watch;
  }

  void edit(auto change) {
    editDetector(change);
    wipeDetectorsFrames();
  }

  void record(const shim::Stripe& bytes, MemoryUse use, Address site) {
    edit([&, thread = currentId()](RaceDetector& detector) { detector.access(thread, bytes, use, site); });
  }

  // Ends the running thread's accesses so far, and then makes a change to what orders threads.
  void synchronise(auto change) {
    shim::deliverOpenRuns();
    for (const DataRace& race : takeRaces()) report(race);
    edit([&](RaceDetector& detector) {
      change(detector);
      if (detector.wantsTidying()) detector.tidy(activeIds());
    });
  }

  std::vector<DataRace> takeRaces() {
    std::vector<DataRace> races;
    edit([&](RaceDetector& detector) {
      if (!detector.hasSuspects()) return;
      const std::vector<DataRace> found = detector.takeRaces();
      const RankScope rank;
      races = found;
    });
    return races;
  }

  // A thread that is alone, and knows all that others did, can race with nobody.
  void stopIfAlone() {
    const bool wasAlone = std::exchange(isAlone_, scheduler().activeThreads() == 1);
    if (!isAlone_ || wasAlone || !scheduler().current().isReady()) return;
    bool isEmpty = false;
    synchronise([&](RaceDetector& detector) {
      detector.tidy(activeIds());
      isEmpty = detector.empty();
    });
    if (!isEmpty) return;
    stop();
    packed_ = std::vector<std::uint64_t>();
    isUnpacked_ = isAlone_ = false;
  }

  [[gnu::noinline]] void pack() {
    shim::deliverOpenRuns();
    if (!isUnpacked_) return;
    editDetector([&](RaceDetector& detector) {
      std::vector<std::uint64_t> words;
      detector.tidy(activeIds());
      detector.pack(words);
      const RankScope rank;
      // Its size changes seldom, so as not to move other blocks of the heap about.
      constexpr std::size_t kFewestWords = 256;
      const std::size_t size = std::bit_ceil(std::max(words.size(), kFewestWords));
      if (packed_.size() != size) {
        packed_ = std::vector<std::uint64_t>();
        packed_.resize(size);
      }
      std::fill(std::ranges::copy(words, packed_.begin()).out, packed_.end(), 0);
    });
    isUnpacked_ = false;
  }

  void freed(Range block) override {
    edit([&](RaceDetector& detector) { detector.forget(block); });
  }

 private:
  static RaceDetector& detectorOfProcess() {
    static auto* const detector = new RaceDetector;
    return *detector;
  }

  [[gnu::noinline]] void editDetector(auto change) {
    const EngineScope engine;
    RaceDetector& detector = detectorOfProcess();
    if (!std::exchange(isUnpacked_, true)) detector.unpack(packed_);
    change(detector);
  }

  void accessed(const shim::Accesses& accesses) override {
    const shim::Stripe bytes =
        shim::Stripe::of(accesses.first, accesses.size, accesses.stride, accesses.count);
    if (accesses.atomic || accesses.declaredAtomic) return accessAtomically(accesses, bytes);
    if (accesses.access == Access::Writes) return record(bytes, MemoryUse::Write, accesses.site);
    if (accesses.mayBeWider) return;
    record(bytes, accesses.certainty == Certainty::Sure ? MemoryUse::Read : MemoryUse::UnsureRead,
           accesses.site);
  }

  void accessAtomically(const shim::Accesses& access, const shim::Stripe& bytes) {
    if (access.declaredAtomic)
      step(
          {Step::Kind::Take, reinterpret_cast<const void*>(access.first), {"atomic operation", access.site}});
    if (!active()) return;
    const bool writes = access.access == Access::Writes;
    synchronise([&, thread = currentId()](RaceDetector& detector) {
      if (access.atomic || !writes) detector.clocks.acquire(thread, access.first);
      detector.access(thread, bytes, writes ? MemoryUse::AtomicWrite : MemoryUse::Read, access.site);
      if (writes) detector.clocks.release(thread, access.first);
    });
  }

  void report(const DataRace& race) {
    const Address site = race.later.site;
    if (std::ranges::count(reportedSites_, site) > 0) return;
    reportedSites_.push_back(site);
    port::report(findingOf(race));
  }

  std::vector<std::uint64_t> packed_;
  std::vector<Address> reportedSites_;
  bool isUnpacked_ = false;
  bool isAlone_ = false;
};

class RaceObserver final : public Observer {
  void started(ThreadId parent, ThreadId child) override {
    if (RaceWatch* watch = RaceWatch::started())
      watch->synchronise([&](RaceDetector& detector) { detector.clocks.start(parent, child); });
  }
  void released(ThreadId thread, const void* object) override {
    if (RaceWatch* watch = scheduler().activeThreads() > 1 ? RaceWatch::started() : RaceWatch::ifActive())
      watch->synchronise([&](RaceDetector& detector) {
        detector.clocks.release(thread, reinterpret_cast<Address>(object));
      });
  }
  void acquired(ThreadId thread, const void* object) override {
    RaceWatch* watch = RaceWatch::ifActive();
    if (watch == nullptr) return;
    watch->synchronise(
        [&](RaceDetector& detector) { detector.clocks.acquire(thread, reinterpret_cast<Address>(object)); });
    watch->stopIfAlone();
  }
  void forgotten(const void* object) override {
    const auto address = reinterpret_cast<Address>(object);
    RaceWatch* watch = RaceWatch::ifActive();
    if (watch == nullptr) return;
    watch->edit([&](RaceDetector& detector) { detector.clocks.forget({address, address + 1}); });
    watch->stopIfAlone();
  }
  void switching(ThreadId /*from*/, ThreadId /*to*/) override {
    if (RaceWatch* watch = RaceWatch::ifActive()) watch->synchronise([](RaceDetector&) {});
  }
  void renewed(Address begin, Address end) override {
    RaceWatch* watch = RaceWatch::ifActive();
    if (watch == nullptr) return;
    shim::deliverOpenRuns();
    watch->freed({begin, end});
  }
};

[[gnu::constructor]] void installRaceObserver() {
  static constinit RaceObserver races;
  observer = &races;
  port::beforeSuspending = [] {
    if (RaceWatch* watch = RaceWatch::ifActive()) watch->pack();
  };
}

}  // namespace

void noteMpiCallBegun() { release(reinterpret_cast<const void*>(kMpiObject)); }

void noteMpiCallAnswered() {
  // The data that the call has delivered comes after its answer too.
  if (RaceWatch* watch = RaceWatch::ifActive())
    watch->edit(
        [thread = currentId()](RaceDetector& detector) { detector.clocks.acquire(thread, kMpiObject); });
}

void noteBufferUsed(const shim::Buffer& buffer, std::int64_t bytes, Access access) {
  RaceWatch* watch = RaceWatch::ifActive();
  if (watch == nullptr) return;
  // Nothing says when the shim frees a buffer of its own.
  if (addressMap().shimHeap.contains(buffer.begin())) return;
  if (access == Access::Writes) noteMpiCallAnswered();
  shim::forEachStripe(shim::runsOf(*buffer.type, buffer.count), reinterpret_cast<Address>(buffer.address),
                      bytes, [&](const shim::Stripe& stripe) {
                        watch->record(stripe, access == Access::Writes ? MemoryUse::Write : MemoryUse::Read,
                                      shim::currentOrigin().site);
                      });
  if (access == Access::Reads) noteMpiCallBegun();
}

std::optional<ThreadAccess> rivalUseOf(const void* object) {
  RaceWatch* watch = RaceWatch::ifActive();
  if (watch == nullptr) return std::nullopt;
  const auto byte = reinterpret_cast<Address>(object);
  watch->synchronise([](RaceDetector&) {});
  watch->record({.begin = byte, .end = byte + 1}, MemoryUse::Write, shim::currentOrigin().site);
  const std::vector<DataRace> races = watch->takeRaces();
  return races.empty() ? std::nullopt : std::optional(races.front().earlier);
}

}  // namespace mpisim::threads

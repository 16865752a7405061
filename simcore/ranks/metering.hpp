// Turns the running thread's count of instructions into work, and traces its samples.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "simcore/computing/pace.hpp"
#include "simcore/computing/processor.hpp"
#include "simcore/ranks/machine.hpp"

namespace mpisim {

struct AlgebraCall;
class Sampler;

// All that the processor model keeps for one thread. It depends on nothing but what that thread has executed.
class Meter {
 public:
  // Without one, the thread is not metered.
  void setCore(const Core& core) { core_ = &core; }

 private:
  friend class Metering;
  struct DeleteSampler {
    void operator()(Sampler* sampler) const;
  };

  std::int64_t untilLook_ = 4'000;  // in instructions; below zero if no loop has come by
  Pace pace_;
  int pauses_ = 0;  // in a row, with no call of the engine in between
  const Core* core_ = nullptr;
  int busyCores_ = 1;
  std::unique_ptr<Sampler, DeleteSampler> sampler_;
};

class Metering {
 public:
  // Has the watched copy serve the model from now on. The function gives the running rank's memory.
  void start(std::size_t (*bytesInUse)());

  // As a thread begins to run, with the counter at zero.
  void switchTo(Meter& meter) {
    work_ = {};
    abandoned_ = false;
    meter_ = meter.core_ != nullptr ? &meter : nullptr;
    running_ = meter_ != nullptr;
    if (running_) awaitLook();
  }
  // After the restart that ends its turn.
  void pause() { running_ = false; }
  // The counter had reached `count`, and is at zero again.
  void restart(std::uint64_t count) {
    if (meter_ == nullptr) return renewSlice();
    if (isTracing()) [[unlikely]]
      endSample();
    else if (count == 0 && charged_ == 0)
      return;
    if (count != 0) meter_->pauses_ = std::exchange(pausing_, false) ? meter_->pauses_ + 1 : 0;
    charge(static_cast<std::int64_t>(count));
    charged_ = 0;
    awaitLook();
  }
  // Since it was last taken, up to the last restart. The instructions stand in if the thread is not metered.
  Work take(std::uint64_t instructions) {
    return meter_ == nullptr && !abandoned_ ? Work::typical(instructions) : std::exchange(work_, {});
  }
  // Both at once, as each MPI call needs.
  Work restartAndTake(std::uint64_t count, std::uint64_t instructions) {
    const bool onlyCounted = (charged_ | work_.ticks) == 0 && meter_ != nullptr && !isTracing() &&
                             !pausing_ && count <= pacedInstructions();
    if (!onlyCounted) [[unlikely]]
      return restartAndTakeAll(count, instructions);
    if (count != 0) meter_->pauses_ = 0;
    meter_->untilLook_ -= static_cast<std::int64_t>(count);
    awaitLook();
    return meter_->pace_.over(count);
  }

  bool isSampling() const { return meter_ != nullptr && isTracing(); }
  // The cores of the running rank that its threads are using.
  void setBusyCores(int cores) {
    if (meter_ != nullptr) meter_->busyCores_ = cores;
  }
  // From now on, the loops of unmetered ranks pass a gate at regular intervals too. The first begins here.
  void beginSlices() {
    sliced_ = true;
    if (meter_ == nullptr) renewSlice();
  }

  // For the program's hooks. `mustLeave` says that it is about to call MPI.
  void passGate(Address site, bool mustLeave);
  // At a gate: whether the rank is to call Engine::pauseInWork now.
  bool takePause();
  void copy(Address destination, Address source, std::uint64_t bytes);
  // Only for a metered thread.
  AlgebraCall& algebraCall();
  // Null unless a metered thread is running.
  const Core* core() const { return running_ ? meter_->core_ : nullptr; }
  void add(const Work& work) { work_ += work; }
  // Of memory that the rank has gained or lost outside its heap.
  void addFoldedBytes(std::int64_t bytes);
  // What the program executes within it takes no time, unless it calls the engine.
  void waive(const std::function<void()>& work);
  // For a rank that is about to be ended outside the model. Real time has decided how far it got, so its last
  // work is not charged.
  void abandon();

 private:
  static bool isTracing() { return hookArea.watching != HookArea::Nothing; }

  // What runs long without a loop, such as a recursion, is not like the last loop.
  std::uint64_t pacedInstructions() const {
    constexpr std::int64_t kMostOverdue = 32'000;
    return std::max<std::int64_t>(meter_->untilLook_ + kMostOverdue, 0);
  }
  void charge(std::int64_t count) {
    const std::int64_t fresh = std::max<std::int64_t>(count - charged_, 0);
    const std::uint64_t paced = std::min<std::uint64_t>(pacedInstructions(), fresh);
    work_ += meter_->pace_.over(paced);
    work_ += Work::typical(fresh - paced);
    meter_->untilLook_ -= fresh;
    charged_ += fresh;
  }
  Work restartAndTakeAll(std::uint64_t count, std::uint64_t instructions);
  std::uint64_t counterAtLook() const { return instruction_counter::zero + charged_ + meter_->untilLook_; }
  void awaitLook() const { hookArea.plainLimit = counterAtLook(); }
  void renewSlice() const {
    constexpr std::uint64_t kSlice = 20'000;
    if (sliced_) hookArea.plainLimit = hookArea.watchedLimit = mpisim_executed + kSlice;
  }
  Sampler& sampler();
  void endSample();

  std::size_t (*bytesInUse_)() = nullptr;
  Meter* meter_ = nullptr;
  bool running_ = false;
  bool sliced_ = false;
  bool pausing_ = false;
  bool abandoned_ = false;
  std::int64_t charged_ = 0;  // of the count
  Work work_;
};

inline constinit Metering metering;

}  // namespace mpisim

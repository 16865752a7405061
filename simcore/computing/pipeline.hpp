// An out-of-order core. Each instruction enters in order, starts once its operands and its unit are ready,
// and leaves in order. Only so many can be under way, which is what limits the overlap of misses and chains.
#pragma once

#include "simcore/base/block_code.hpp"
#include "simcore/computing/sample_caches.hpp"

namespace mpisim {

class Pipeline {
 public:
  void begin(const Core& core);

  // `address` and `transfer` count if the operation is traced.
  void execute(const MicroOperation& operation, std::uint64_t address, Transfer transfer);
  // After the operation that ends a block.
  void jump();
  void mispredict();

  Work soFar() const {
    return {instructions_, static_cast<Ticks>(exit_[0]), static_cast<Ticks>(exit_[0] - exit_[1])};
  }

 private:
  // A time as it is, and as it would be if every access hit the first cache. Both are whole numbers, so the
  // arithmetic is exact and raises none of the program's floating-point flags.
  using Times = double __attribute__((vector_size(2 * sizeof(double))));
  static Times both(Ticks ticks) { return Times{} + static_cast<double>(ticks); }
  static Times later(Times one, Times other) { return one > other ? one : other; }

  struct Unit {
    // When it can take an operation that has entered.
    Times take(Times entry) {
      const Times start = later(freeAt, entry);
      freeAt = start + interval;
      return start;
    }

    Times latency{};
    Times interval{};
    Times freeAt{};
  };
  // It mostly joins the right path again, and so has asked early for the lines of the next operations. That
  // is not true of addresses that the branch decides, so only a few are allowed for at once.
  struct WrongPath {
    double duration = 0;
    std::uint64_t end = 0;  // in operations
  };
  template <class Time>
  struct Pending {
    std::uint64_t place = 0;
    Time readyAt{};
  };

  Times load(const MicroOperation& operation, std::uint64_t address, Transfer transfer);
  Times store(const MicroOperation& operation, std::uint64_t address, Transfer transfer, Times value);
  Times addressReady(const MicroOperation& operation) const;
  double whenAsked(const MicroOperation& operation, double inOrder) const;
  double move(Transfer transfer, double askedAt);

  static constexpr std::size_t kRecent = 128;

  const Core* core_ = nullptr;
  std::uint64_t operations_ = 0;
  std::uint64_t instructions_ = 0;
  Times perInstruction_{};
  Times entry_{};
  Times exit_{};
  Times lastResult_{};
  std::array<WrongPath, 4> wrongPaths_{};  // the latest first
  double latestArrival_ = 0;               // of the operation's own line
  Unit loads_;
  Unit floatLoads_;
  Unit stores_;
  Unit jumps_;
  std::array<Unit, MicroOperation::kUnits> units_{};
  std::array<double, Core::kCaches + 1> levelFreeAt_{};
  std::array<Times, 256> readyAt_{};         // by holder
  std::array<double, 256> linesArriveAt_{};  // likewise: the last of those that its value comes from
  std::array<Times, Core::kLargestWindow> exits_{};
  std::array<Pending<Times>, kRecent> storedWords_{};
  std::array<Pending<double>, kRecent> arrivingLines_{};
};

}  // namespace mpisim

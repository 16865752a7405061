// Happens-before among the threads of a rank, as vector clocks. A thread's epoch ends when it releases an
// object.
#pragma once

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

#include "mpi_shim/thread_races/page_bytes.hpp"
#include "mpi_shim/threads/thread.hpp"
#include "simcore/ranks/address_space.hpp"

namespace mpisim::threads {

struct Epoch {
  ThreadId thread = 0;
  std::uint32_t number = 0;  // from 1

  auto operator<=>(const Epoch&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

class ThreadClocks {
 public:
  Epoch epochOf(ThreadId thread) { return {thread, clockOf(thread)[thread]}; }
  bool knows(ThreadId thread, Epoch epoch) const {
    return thread == epoch.thread ||
           (thread < threads_.size() && numberIn(threads_[thread], epoch.thread) >= epoch.number);
  }

  void start(ThreadId parent, ThreadId child);
  void release(ThreadId thread, Address object);
  void acquire(ThreadId thread, Address object) {
    acquireAny(thread, {object, object + 1}, [](Address) { return true; });
  }
  void acquireAny(ThreadId thread, Range objects, auto fits) {
    for (auto each = objects_.lower_bound(objects.begin); each != objects_.end() && each->first < objects.end;
         ++each) {
      if (fits(each->first)) learn(clockOf(thread), each->second);
    }
    if (objects_.contains(kOverflow)) learn(clockOf(thread), objects_[kOverflow]);
  }
  void forget(Range objects) {
    objects_.erase(objects_.lower_bound(objects.begin), objects_.lower_bound(objects.end));
  }

  // Gives the epochs that still matter the lowest numbers, so that equal knowledge has equal clocks. Epochs
  // that nobody can tell apart become one.
  class Renumbering {
   public:
    // `parties` are the threads that may yet access memory without first acquiring from one of them.
    Renumbering(ThreadClocks& clocks, std::span<const ThreadId> parties);
    // False for an epoch that all parties know, and which no longer matters.
    bool keep(Epoch epoch);
    // After all calls of keep().
    void apply();
    Epoch renumbered(Epoch epoch) const {
      return {epoch.thread, threads_[epoch.thread].numberOf(epoch.number)};
    }

   private:
    struct Steps {
      std::size_t indexOf(std::uint32_t number) const;
      std::uint32_t numberOf(std::uint32_t number) const { return numbers[indexOf(number)]; }

      std::uint32_t knownToAll = ~0U;
      std::vector<std::uint32_t> known;    // by any other thread or object, ascending
      std::vector<std::uint32_t> numbers;  // new, for the epochs up to each of those, and for the later ones
    };

    ThreadClocks& clocks_;
    std::vector<Steps> threads_;
  };

  void pack(std::vector<std::uint64_t>& into) const;
  void unpack(WordReader& from);

 private:
  using Clock = boost::container::small_vector<std::uint32_t, 4>;
  // Beyond this many, objects share one clock. That can hide a race, but not invent one.
  static constexpr std::size_t kMostObjects = 256;
  static constexpr Address kOverflow = 0;

  static std::uint32_t numberIn(const Clock& clock, ThreadId thread) {
    return thread < clock.size() ? clock[thread] : 0;
  }
  static void learn(Clock& clock, const Clock& other);
  Clock& clockOf(ThreadId thread);

  std::vector<Clock> threads_;
  boost::container::flat_map<Address, Clock> objects_;
};

}  // namespace mpisim::threads

#include "cli/calibration/processor_probes.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <barrier>
#include <cstdlib>
#include <ctime>
#include <future>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

namespace mpisim::probes {
namespace {

constexpr int kUnrolled = 16;
constexpr int kRounds = 20'000;

Seconds threadTime() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

Seconds bestOf(int repeats, const auto& work) {
  Seconds best = std::numeric_limits<Seconds>::max();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Seconds start = threadTime();
    work();
    best = std::min(best, threadTime() - start);
  }
  return std::max(best, 1e-9);
}

// The compiler can neither foresee the value nor drop its computation.
template <class T>
T hidden(T value) {
  const volatile T kept = value;
  return kept;
}

template <class T>
Seconds eachStep(T start, const auto& step) {
  const auto chain = [&] {
    T value = hidden(start);
    for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 16
      for (int i = 0; i < kUnrolled; ++i) value = step(value);
    }
    hidden(value);
  };
  return bestOf(10, chain) / (kRounds * kUnrolled);
}

Seconds downColumns(const auto& visit) {
  constexpr std::size_t kRows = 128;
  constexpr std::size_t kColumns = 4096 / sizeof(long);
  std::vector<long> matrix(kRows * kColumns, 1);
  const auto walk = [&] {
    for (std::size_t column = 0; column < kColumns; ++column) {
      for (std::size_t row = 0; row < kRows; ++row)
        visit(static_cast<volatile long&>(matrix[row * kColumns + column]));
    }
  };
  return bestOf(8, walk) / (kRows * kColumns);
}

double triadBytesPerSecond(std::size_t bytes, std::barrier<>& together) {
  const std::size_t count = bytes / 3 / sizeof(double) / 8 * 8;
  std::vector<double> arrays(3 * count, 1.0);
  double* a = arrays.data();
  const auto pass = [&] {
    together.arrive_and_wait();
    for (std::size_t i = 0; i < count; i += 8) {
#pragma GCC unroll 8
      for (std::size_t j = i; j < i + 8; ++j) a[j] += a[count + j] + a[2 * count + j];
    }
    hidden(a[count / 2]);
  };
  // Three arrays are read, and one is written back.
  return 4.0 * static_cast<double>(count * sizeof(double)) / bestOf(8, pass);
}

}  // namespace

Seconds cycle() {
  return eachStep(1L, [other = hidden(3L)](long value) {
    value += other;
    asm volatile("" : "+r"(value));
    return value;
  });
}

Seconds emptyInstruction() {
  // So many that it does not matter where the loop lies in its cache lines.
  constexpr int kEach = 24;
  const auto step = [](int value) {
    asm volatile(".rept %c0\n\tnop\n\t.endr" : : "i"(kEach));
    return value;
  };
  return eachStep(0, step) / kEach;
}

Seconds floatLoad() {
  constexpr int kEach = 4;
  const std::array<volatile double, kEach> operands{};
  return eachStep(0,
                  [&](int value) {
                    volatile double result = operands[0] * operands[1] + operands[2] * operands[3];
                    static_cast<void>(&result);
                    return value;
                  }) /
         kEach;
}

Seconds addition() {
  return eachStep(1.0, [other = hidden(1.5)](double value) { return value + other; });
}

Seconds multiplication() {
  return eachStep(1.0, [other = hidden(1.0000001)](double value) { return value * other; });
}

Seconds division() {
  return eachStep(1.1, [other = hidden(1.7)](double value) { return other / value; });
}

Seconds storeLoadAndAdd() {
  return eachStep(1L, [other = hidden(3L)](long value) { return hidden(value) + other; });
}

Seconds randomLoad(std::size_t bytes) {
  constexpr std::size_t kApart = 8;  // one link in each cache line
  constexpr int kHops = 100'000;
  std::vector<std::size_t> order(bytes / sizeof(std::size_t) / kApart);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937_64(1));
  std::vector<std::size_t> next(order.size() * kApart);
  for (std::size_t i = 0; i < order.size(); ++i)
    next[order[i] * kApart] = order[(i + 1) % order.size()] * kApart;
  std::size_t at = 0;
  const auto chase = [&] {
    for (int hop = 0; hop < kHops; ++hop) at = next[at];
    hidden(at);
  };
  return bestOf(12, chase) / kHops;
}

Seconds independentRandomLoad(std::size_t bytes) {
  constexpr int kLoads = 200'000;
  const std::vector<long> table(bytes / sizeof(long), 1);
  std::vector<std::uint32_t> places(kLoads);
  std::minstd_rand random(1);
  Seconds best = std::numeric_limits<Seconds>::max();
  for (int repeat = 0; repeat < 10; ++repeat) {
    std::ranges::generate(places, [&] { return random() % table.size(); });
    const auto gather = [&] {
      hidden(std::accumulate(places.begin(), places.end(), 0L,
                             [&](long sum, std::uint32_t at) { return sum + table[at]; }));
    };
    best = std::min(best, bestOf(1, gather));
  }
  return best / kLoads;
}

Seconds conflictingLoad() {
  return downColumns([](volatile long& cell) { hidden<long>(cell); });
}

Seconds conflictingStore() {
  return downColumns([](volatile long& cell) { cell = 0; });
}

Seconds branchMiss() {
  std::vector<char> coins(1 << 18);
  const auto toss = [&] {
    for (const char heads : coins) {
      if (heads != 0) asm volatile("nop");
    }
  };
  const Seconds foreseen = bestOf(5, toss);
  std::ranges::generate(coins,
                        [random = std::mt19937(1)]() mutable { return static_cast<char>(random() & 1); });
  return 2 * std::max(bestOf(5, toss) - foreseen, 0.0) / static_cast<double>(coins.size());
}

double bytesPerSecond(std::size_t bytes, int threads) {
  std::barrier together(threads);
  std::vector<std::future<double>> rates;
  rates.reserve(threads);
  for (int thread = 0; thread < threads; ++thread)
    rates.push_back(std::async(std::launch::async, triadBytesPerSecond, bytes / threads, std::ref(together)));
  return std::accumulate(rates.begin(), rates.end(), 0.0,
                         [](double sum, auto& rate) { return sum + rate.get(); });
}

std::optional<double> blasFlopsPerSecond() {
  using Product = void(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*, std::size_t, std::size_t);
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  setenv("OMP_NUM_THREADS", "1", 1);
  void* library = dlopen("libblas.so.3", RTLD_NOW);
  auto* product = library != nullptr ? reinterpret_cast<Product*>(dlsym(library, "dgemm_")) : nullptr;
  if (product == nullptr) return std::nullopt;
  const int n = 400;
  const double one = 1;
  const std::vector<double> factor(std::size_t{1} * n * n, 1.5);
  std::vector<double> result(factor.size());
  const auto multiply = [&] {
    product("N", "N", &n, &n, &n, &one, factor.data(), &n, factor.data(), &n, &one, result.data(), &n, 1, 1);
  };
  return 2.0 * n * n * n / bestOf(5, multiply);
}

}  // namespace mpisim::probes

// Small loops that each time one thing about this machine's processor. They take the thread's own processor
// time and the best of many short repeats, so other programs disturb them little.
#pragma once

#include <cstddef>
#include <optional>

#include "simcore/base/ids.hpp"

namespace mpisim::probes {

Seconds cycle();
Seconds emptyInstruction();
Seconds floatLoad();
// Each of these waits for the one before.
Seconds addition();
Seconds multiplication();
Seconds division();
Seconds storeLoadAndAdd();
Seconds randomLoad(std::size_t bytes);

Seconds independentRandomLoad(std::size_t bytes);
// All in one set of the first cache.
Seconds conflictingLoad();
Seconds conflictingStore();
Seconds branchMiss();
// Of a triad over that many bytes, in all the threads together.
double bytesPerSecond(std::size_t bytes, int threads);
// Of the system's own, if it has one.
std::optional<double> blasFlopsPerSecond();

}  // namespace mpisim::probes

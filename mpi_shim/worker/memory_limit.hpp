// Lets the worker say that a job does not fit, before the kernel kills it or the machine starts to crawl.
#pragma once

#include <cstddef>

namespace mpisim {

// Both are safe in a signal handler. `limit` is Job::memoryLimit.
std::size_t usableMemory(std::size_t limit);
bool memoryIsExhausted(std::size_t limit);

}  // namespace mpisim

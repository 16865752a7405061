// A small program of two ranks with threads, as interpreter.c reads it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace mpisim::thread_model {

constexpr int kRanks = 2;
constexpr int kAny = -1;

struct Operation {
  enum class Kind : std::uint8_t {
    Lock,
    Unlock,
    TryLock,  // skips the next two if it fails
    Update,   // a plain variable
    Read,
    Exchange,  // an atomic variable
    Load,
    Post,
    Await,  // the semaphore
    Send,
    SynchronousSend,
    Receive,
    Probe,
  };
  Kind kind = Kind::Lock;
  int object = 0;  // or the peer
  int tag = 0;
};

// Each rank's first thread starts the others, and joins them in the end.
struct Plan {
  using Thread = std::vector<Operation>;
  std::array<std::vector<Thread>, kRanks> ranks;

  static Plan atRandom(unsigned seed);
  std::string text() const;
};

}  // namespace mpisim::thread_model

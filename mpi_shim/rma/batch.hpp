// Accesses to a window as they travel from an origin to a target: a BatchHeader, then for each access an
// AccessHeader, the runs of its target datatype and its data.
#pragma once

#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/rma/messages.hpp"
#include "mpi_shim/rma/stripes.hpp"

namespace mpisim::shim {

enum class LockKind : std::uint8_t { None, Shared, Exclusive };

struct BatchHeader {
  LockKind acquires = LockKind::None;  // before the accesses
  bool releases = false;               // after them
  bool wantsReply = false;
  bool oddFence = false;  // the origin has left an odd number of fences
  bool afterStart = false;
  bool unchecked = false;  // its lock was never asked for
  std::uint8_t unused[2]{};
};

inline BatchHeader withReply(BatchHeader envelope) {
  envelope.wantsReply = true;
  return envelope;
}

// In bytes.
constexpr MPI_Count kLargestFlag = 8;

enum class AccessKind : std::uint8_t { Put, Get, Accumulate, CompareAndSwap };

struct AccessHeader {
  Origin origin;
  MPI_Aint displacement = 0;
  MPI_Count targetBytes = 0;  // what the runs cover
  MPI_Count sentBytes = 0;    // a compare-and-swap sends the new value, then the one to compare with
  // Large data does not travel in messages if it stays in place at the origin: then these say where.
  Address source = 0;
  Address result = 0;
  std::uint64_t runCount = 0;
  std::uint16_t operation = 0;  // predefined handles
  std::uint16_t element = 0;
  AccessKind kind = AccessKind::Put;
  bool fetches = false;
  bool mayPoll = false;
  std::uint8_t unused = 0;

  MPI_Op op() const { return handleFrom<MPI_Op>(operation); }
  bool isAtomic() const { return kind >= AccessKind::Accumulate; }
  bool writes() const { return sentBytes > 0; }
  MPI_Count usedBytes() const { return fetches ? targetBytes : sentBytes; }
  // Whether anyone can tell in which order it and another atomic access took effect.
  bool showsOrder() const { return isAtomic() && (fetches || op() == MPI_REPLACE); }
};

struct ByteRange {
  MPI_Aint begin = 0;
  MPI_Aint end = 0;
};

// An access at its target. It points into the message.
struct WindowAccess : AccessHeader {
  std::span<const Run> runs;
  const std::byte* data = nullptr;
  int from = 0;             // a rank of the window
  std::byte* at = nullptr;  // what the runs count from; set by WindowMemory::locate
  bool valid = true;        // it lies in the window
  bool contested = false;   // its order among other origins' atomic accesses matters

  ByteRange reach() const;
};

// `data` is ignored if the header has a source.
void appendAccess(Message& batch, AccessHeader header, const Buffer& target, std::span<const Buffer> data);
// Adds the accesses of a batch to `accesses`.
void readAccesses(Bytes batch, int from, std::vector<WindowAccess>& accesses);

struct Reply {
  Message fetched;
  std::uint64_t extraBytes = 0;  // copied straight to the origin
};

void carryOut(const WindowAccess& access, Reply& reply);

}  // namespace mpisim::shim

#include "mpi_shim/rma/conflicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "mpi_shim/core/rank_state.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// Sorting more would show in the speed of `run`.
constexpr std::size_t kMostPiecesUnlessThorough = 4096;

struct Piece {
  const std::byte* begin;
  const std::byte* end;
  const std::byte* data;  // what a put writes there
  WindowAccess* access;
};

template <class Visit>
void forEachPiece(const WindowAccess& access, Visit visit) {
  const MPI_Count total = access.fetches ? access.targetBytes : access.sentBytes;
  MPI_Count done = 0;
  for (const Run& run : access.runs) {
    for (MPI_Count index = 0; index < run.repeat && done < total; ++index, done += run.bytes) {
      visit(access.at + run.offset + index * run.stride, std::min(run.bytes, total - done), done);
    }
  }
}

bool sameSort(const WindowAccess& first, const WindowAccess& second) {
  return first.kind == second.kind && first.operation == second.operation && first.element == second.element;
}

// Cheap, and true of most epochs.
bool plainlyIndependent(std::span<const WindowAccess> accesses) {
  bool ascending = true;
  bool commuting = true;
  const std::byte* reached = nullptr;
  for (const WindowAccess& access : accesses) {
    if (!access.valid) continue;
    const ByteRange reach = access.reach();
    ascending = ascending && access.at + reach.begin >= reached;
    reached = access.at + reach.end;
    commuting = commuting && access.kind != AccessKind::Put && !access.showsOrder() &&
                sameSort(access, accesses.front());
  }
  return ascending || commuting;
}

std::vector<Piece> sortedPieces(std::span<WindowAccess> accesses) {
  std::size_t count = 0;
  for (const WindowAccess& access : accesses) {
    for (const Run& run : access.runs) count += run.repeat;
  }
  if (count > kMostPiecesUnlessThorough && !rankState().thorough) return {};
  std::vector<Piece> pieces;
  pieces.reserve(count);
  for (WindowAccess& access : accesses) {
    if (!access.valid) continue;
    forEachPiece(access, [&](const std::byte* begin, MPI_Count bytes, MPI_Count offset) {
      pieces.push_back({begin, begin + bytes, access.data + offset, &access});
    });
  }
  std::sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) {
    return a.begin != b.begin ? a.begin < b.begin : a.access < b.access;
  });
  return pieces;
}

// `later` begins within `earlier`.
bool conflict(const Piece& earlier, const Piece& later) {
  const WindowAccess& first = *earlier.access;
  const WindowAccess& second = *later.access;
  if (&first == &second || (!first.writes() && !second.writes())) return false;
  if (first.isAtomic() && second.isAtomic()) {
    // One origin's atomic accesses keep their order.
    if (first.from == second.from) return false;
    const bool bothCombine =
        first.writes() && second.writes() && first.op() != MPI_REPLACE && second.op() != MPI_REPLACE;
    return first.element != second.element || (bothCombine && first.operation != second.operation);
  }
  const bool repeatsPut =
      first.from == second.from && first.kind == AccessKind::Put && sameSort(first, second);
  return !repeatsPut || std::memcmp(earlier.data + (later.begin - earlier.begin), later.data,
                                    std::min(earlier.end, later.end) - later.begin) != 0;
}

Place placeOfAccess(const WindowAccess& access, const Communicator& comm) {
  const char* label = access.kind == AccessKind::Put ? "writes them"
                      : access.writes()              ? "updates them"
                                                     : "reads them";
  return placeOf(comm.group.worldRank(access.from), access.origin, label);
}

std::string describeBytes(const std::byte* begin, const std::byte* end, const WindowMemory& memory,
                          int rank) {
  if (memory.dynamic) return fmt::format("the same {} bytes of rank {}'s window", end - begin, rank);
  return fmt::format("bytes {} to {} of rank {}'s window", begin - memory.base, end - memory.base - 1, rank);
}

const char* fixFor(const WindowAccess& first, const WindowAccess& second) {
  if (first.isAtomic() && second.isAtomic()) {
    return "Use the same operation and datatype for all updates of one place within an epoch.";
  }
  if (first.from == second.from) {
    return "Complete the first access before starting the second: with MPI_Win_fence, or under a lock with "
           "MPI_Win_flush.";
  }
  return "Give each rank its own part of the window, combine the values with MPI_Accumulate, or separate the "
         "accesses with MPI_Win_fence or an exclusive lock.";
}

void reportConflict(const Piece& earlier, const Piece& later, const WindowMemory& memory,
                    const Communicator& comm) {
  const WindowAccess& first = *std::min(earlier.access, later.access);
  const WindowAccess& second = *std::max(earlier.access, later.access);
  reportError(
      {.code = "rma-conflict",
       .message = fmt::format(
           "rank {}'s {} and rank {}'s {} both reach {} in the same epoch, so the outcome is undefined",
           first.from, first.origin.call(), second.from, second.origin.call(),
           describeBytes(later.begin, std::min(earlier.end, later.end), memory, comm.rank)),
       .fix = fixFor(first, second),
       .places = {placeOfAccess(second, comm), placeOfAccess(first, comm)}});
}

// The pieces overlap in a chain.
void markIfContested(std::span<const Piece> cluster) {
  const auto any = [&](auto test) {
    return std::any_of(cluster.begin(), cluster.end(),
                       [&](const Piece& piece) { return test(*piece.access); });
  };
  if (any([&](const WindowAccess& access) { return access.from != cluster[0].access->from; }) &&
      any([](const WindowAccess& access) { return access.writes(); }) &&
      any([](const WindowAccess& access) { return access.showsOrder(); })) {
    for (const Piece& piece : cluster) piece.access->contested = true;
  }
}

}  // namespace

void findConflicts(std::span<WindowAccess> accesses, const WindowMemory& memory, const Communicator& comm) {
  if (accesses.size() < 2 || plainlyIndependent(accesses)) return;
  const std::vector<Piece> pieces = sortedPieces(accesses);
  std::vector<const Piece*> furthest;  // of each sort of access, so that n updates of one counter cost n
  const Piece* cluster = pieces.data();
  const std::byte* clusterEnd = nullptr;
  for (const Piece& piece : pieces) {
    if (clusterEnd != nullptr && piece.begin >= clusterEnd) {
      markIfContested({cluster, &piece});
      cluster = &piece;
    }
    clusterEnd = std::max(clusterEnd, piece.end);
    bool newSort = true;
    for (const Piece*& other : furthest) {
      if (other->end > piece.begin && conflict(*other, piece))
        return reportConflict(*other, piece, memory, comm);
      if (!sameSort(*other->access, *piece.access)) continue;
      newSort = false;
      if (piece.end > other->end) other = &piece;
    }
    if (newSort) furthest.push_back(&piece);
  }
  markIfContested({cluster, pieces.data() + pieces.size()});
}

void findLocalStores(std::span<const WindowAccess> accesses, const WindowMemory& memory, Bytes before,
                     const Origin& opened, const Communicator& comm) {
  for (const WindowAccess& access : accesses) {
    if (!access.valid || !access.unsynchronised) continue;
    std::string changed;
    forEachPiece(access, [&](const std::byte* begin, MPI_Count bytes, MPI_Count /*offset*/) {
      if (changed.empty() && std::memcmp(begin, before.data() + (begin - memory.base), bytes) != 0) {
        changed = describeBytes(begin, begin + bytes, memory, comm.rank);
      }
    });
    if (changed.empty()) continue;
    return reportError(
        {.code = "rma-conflict",
         .message = fmt::format("rank {}'s {} reaches {}, and rank {} itself changed that memory in the same "
                                "epoch, between {{@1}} and {{@2}}, so the outcome is undefined",
                                access.from, access.origin.call(), changed, comm.rank, comm.rank),
         .fix = "Store to the window before the call that opens the epoch, or after the one that closes it.",
         .places = {placeOfAccess(access, comm), placeOf(port::rank(), opened, "opens the epoch"),
                    here("closes the epoch")}});
  }
}

}  // namespace mpisim::shim

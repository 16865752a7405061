#include "mpi_shim/misuse/footprint.hpp"

#include <algorithm>

#include "mpi_shim/datatypes/walk.hpp"

namespace mpisim::shim {
namespace {

MPI_Aint endOfRun(const Run& run) { return run.offset + (run.repeat - 1) * run.stride + run.bytes; }

// It goes upwards, and has gaps if it repeats.
Run normalised(Run run) {
  if (run.stride < 0) run = {run.offset + (run.repeat - 1) * run.stride, run.bytes, run.repeat, -run.stride};
  return run.repeat == 1 || run.stride <= run.bytes ? Run{run.offset, endOfRun(run) - run.offset} : run;
}

void sortByAddress(std::vector<Run>& runs) {
  const auto lower = [](const Run& a, const Run& b) { return a.offset < b.offset; };
  if (!std::is_sorted(runs.begin(), runs.end(), lower)) std::sort(runs.begin(), runs.end(), lower);
}

std::vector<Run> asSinglePieces(const std::vector<Run>& runs) {
  std::vector<Run> pieces;
  for (const Run& run : runs) {
    for (MPI_Count i = 0; i < run.repeat; ++i) pieces.push_back({run.offset + i * run.stride, run.bytes});
  }
  sortByAddress(pieces);
  std::vector<Run> joined;
  for (const Run& piece : pieces) {
    if (joined.empty() || endOfRun(joined.back()) < piece.offset) joined.push_back(piece);
    joined.back().bytes = std::max(joined.back().bytes, endOfRun(piece) - joined.back().offset);
  }
  return joined;
}

}  // namespace

Footprint::Footprint(const Buffer& buffer) : span_{buffer.begin(), buffer.end()} {
  if (buffer.isContiguous()) return;
  auto add = [this](const Run& run) {
    runs_.push_back(normalised(run));
    return true;
  };
  walk(*buffer.type, reinterpret_cast<MPI_Aint>(buffer.address), buffer.count, add);
  sortByAddress(runs_);
  const auto meet = [](const Run& a, const Run& b) { return endOfRun(a) > b.offset; };
  if (std::adjacent_find(runs_.begin(), runs_.end(), meet) != runs_.end()) runs_ = asSinglePieces(runs_);
}

Footprint::Stretch Footprint::stretchAround(Address address) const {
  if (address < span_.begin) return {{0, span_.begin}};
  if (address >= span_.end) return {{span_.end, ~Address{}}};
  if (runs_.empty()) return {span_, true};
  const auto at = static_cast<MPI_Aint>(address);
  const auto stretch = [](MPI_Aint begin, MPI_Aint end, bool named) {
    return Stretch{{static_cast<Address>(begin), static_cast<Address>(end)}, named};
  };
  const auto next =
      std::partition_point(runs_.begin(), runs_.end(), [at](const Run& run) { return run.offset <= at; });
  if (next == runs_.begin()) return stretch(0, next->offset, false);
  const Run& run = next[-1];
  if (at >= endOfRun(run)) return stretch(endOfRun(run), next == runs_.end() ? -1 : next->offset, false);
  const MPI_Aint piece = run.repeat == 1 ? run.offset : at - (at - run.offset) % run.stride;
  return at < piece + run.bytes ? stretch(piece, piece + run.bytes, true)
                                : stretch(piece + run.bytes, piece + run.stride, false);
}

bool Footprint::meets(const Footprint& other) const {
  for (Address at = span_.begin; at < std::min(span_.end, other.span_.end);) {
    const Stretch own = stretchAround(at);
    const Stretch others = other.stretchAround(at);
    if (own.named && others.named) return true;
    at = std::max(own.named ? at : own.range.end, others.named ? at : others.range.end);
  }
  return false;
}

}  // namespace mpisim::shim

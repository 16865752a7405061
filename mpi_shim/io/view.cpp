#include "mpi_shim/io/view.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <utility>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// All its displacements count in elements, so they change with the size of an element.
bool isPortable(const Datatype& type) {
  if (!type.recipe) return true;
  const Recipe& recipe = *type.recipe;
  const bool inBytes = recipe.combiner == MPI_COMBINER_HVECTOR || recipe.combiner == MPI_COMBINER_HINDEXED ||
                       recipe.combiner == MPI_COMBINER_HINDEXED_BLOCK ||
                       recipe.combiner == MPI_COMBINER_STRUCT || recipe.combiner == MPI_COMBINER_RESIZED;
  return !inBytes && std::all_of(recipe.types.begin(), recipe.types.end(),
                                 [](const Ref<const Datatype>& part) { return isPortable(*part); });
}

const char* knownRepresentation(std::string_view given) {
  for (const char* known : {"native", "internal", "external32"}) {
    if (strcasecmp(std::string(given).c_str(), known) == 0) return known;
  }
  rejectArgument(MPI_ERR_UNSUPPORTED_DATAREP, fmt::format("\"{}\" is not a data representation", given),
                 R"(Pass "native", or "external32" for a file that other machines can read.)");
}

void requireAscending(std::span<const Run> runs) {
  MPI_Aint previous = 0;
  for (const Run& run : runs) {
    if (run.offset < previous || (run.repeat > 1 && run.stride < 0)) {
      rejectArgument(
          MPI_ERR_IO, "the displacements of a filetype must not be negative, and must not decrease",
          "List its blocks in the order of the file, and reorder the data with the datatype of the "
          "buffer.");
    }
    previous = run.offset + (run.repeat - 1) * run.stride;
  }
}

}  // namespace

View::View() : etype(&predefinedType(MPI_BYTE)), filetype(etype) {}

View::View(MPI_Offset start, const Datatype& elementType, const Datatype& layout,
           std::string_view representation, bool writable)
    : displacement(start),
      etype(&elementType),
      filetype(&layout),
      datarep(knownRepresentation(representation)),
      external(datarep == std::string_view("external32")),
      elementSize(sizeOf(elementType)),
      tileSize_(sizeOf(layout)),
      tileExtent_(extentOf(layout)) {
  if (tileSize_ > 0 && (elementSize == 0 || tileSize_ % elementSize != 0)) {
    rejectArgument(MPI_ERR_TYPE,
                   fmt::format("the filetype has {} bytes, which is no whole number of etypes of {} bytes",
                               tileSize_, elementSize),
                   "Build the filetype from the etype.");
  }
  if (writable && layout.overlapsItself) {
    rejectArgument(MPI_ERR_IO, "the filetype covers some bytes twice, and the file is open for writing",
                   "Build it from blocks that do not overlap, or open the file with MPI_MODE_RDONLY.");
  }
  if (tileSize_ == 0 || (layout.dense && layout.trueLowerBound == 0)) return;
  runs_ = runsOf(layout, 1);
  requireAscending(runs_);
  MPI_Count before = 0;
  for (Run& run : runs_) {
    run = {scaled(run.offset, layout), scaled(run.bytes, layout), run.repeat, scaled(run.stride, layout)};
    bytesBefore_.push_back(std::exchange(before, before + run.bytes * run.repeat));
  }
}

MPI_Aint View::scaled(MPI_Aint bytes, const Datatype& type) const {
  if (sizeOf(type) == type.size) return bytes;
  if (!isPortable(type) || type.element == nullptr) {
    port::refuse(
        "In external32, mpisim does not support a filetype that has displacements in bytes and "
        "elements whose size changes, such as MPI_LONG. Use MPI_INT32_T or MPI_INT64_T.",
        currentOrigin());
  }
  return bytes / type.element->size * externalSize(*type.element);
}

void View::forEachStretch(MPI_Offset offset, MPI_Count bytes,
                          const std::function<bool(MPI_Offset, MPI_Count)>& visit) const {
  if (bytes == 0 || isEmpty()) return;
  if (runs_.empty()) {
    visit(displacement + offset * elementSize, bytes);
    return;
  }
  MPI_Offset begin = 0;
  MPI_Offset end = 0;
  for (MPI_Count next = offset * elementSize, last = next + bytes; next < last;) {
    const MPI_Count inTile = next % tileSize_;
    const auto before = std::upper_bound(bytesBefore_.begin(), bytesBefore_.end(), inTile) - 1;
    const Run& run = runs_[before - bytesBefore_.begin()];
    const MPI_Count inBlock = (inTile - *before) % run.bytes;
    const MPI_Offset at = displacement + next / tileSize_ * tileExtent_ + run.offset +
                          (inTile - *before) / run.bytes * run.stride + inBlock;
    if (at != end) {
      if (end > begin && !visit(begin, end - begin)) return;
      begin = at;
    }
    const MPI_Count length = std::min(run.bytes - inBlock, last - next);
    end = at + length;
    next += length;
  }
  visit(begin, end - begin);
}

MPI_Offset View::byteOffsetOf(MPI_Offset offset) const {
  MPI_Offset found = displacement;
  forEachStretch(offset, 1, [&](MPI_Offset at, MPI_Count /*length*/) {
    found = at;
    return false;
  });
  return found;
}

MPI_Offset View::endOffset(MPI_Offset fileSize) const {
  if (isEmpty() || tileExtent_ <= 0 || fileSize <= displacement) return 0;
  MPI_Offset low = 0;
  MPI_Offset high = ((fileSize - displacement) / tileExtent_ + 1) * (tileSize_ / elementSize);
  while (low < high) {
    const MPI_Offset middle = low + (high - low) / 2;
    if (byteOffsetOf(middle) < fileSize) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace mpisim::shim

#include "mpi_shim/misuse/layout_causes.hpp"

#include <fmt/core.h>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"

namespace mpisim::shim {
namespace {

// The outermost of its strides, in bytes, or 0.
MPI_Aint strideOf(const Datatype& type) {
  if (type.blocks.size() != 1) return 0;
  const Block& block = type.blocks.front();
  return block.repeat > 1 ? block.stride : strideOf(*block.type);
}

}  // namespace

void blameGaps(const Buffer& buffer, Address room, Mistake& mistake) {
  const Datatype& type = *buffer.type;
  if (type.category != Category::Derived || static_cast<Address>(buffer.bytes()) > room) return;
  if (buffer.count > 1 && static_cast<Address>(type.trueExtent) <= room) {
    mistake.notes = {
        fmt::format("Each element begins one extent after the one before. This datatype has an extent of {} "
                    "bytes, for {} bytes of data.",
                    type.extent, type.size)};
    mistake.fix =
        "Set the extent with MPI_Type_create_resized to the distance between the beginnings of two elements: "
        "for the columns of a matrix, the size of one number. If the extent is right, lower the count.";
  } else if (const MPI_Aint stride = strideOf(type); stride != 0) {
    mistake.notes = {fmt::format(
        "The data would fit, but the datatype spreads it out with a stride of {} bytes.", stride)};
    mistake.fix =
        "Check the datatype's stride, and where the buffer starts. MPI_Type_vector counts the stride in "
        "elements, and MPI_Type_create_hvector in bytes.";
  } else {
    mistake.notes = {fmt::format(
        "The data would fit, but the datatype spreads it over an extent of {} bytes.", type.trueExtent)};
    mistake.fix =
        "Check the datatype's displacements or sizes. MPI_Type_indexed counts them in elements, and the "
        "hindexed and struct types in bytes.";
  }
}

bool driftsAcross(const Buffer& buffer, std::size_t structureSize) {
  const Datatype& type = *buffer.type;
  const auto size = static_cast<MPI_Aint>(structureSize);
  return type.recipe && type.recipe->combiner == MPI_COMBINER_STRUCT && type.extent > 0 &&
         type.extent < size && size % type.extent != 0 && buffer.count * type.extent > size;
}

Mistake wrongExtent(const Buffer& buffer, std::size_t structureSize) {
  const bool sizeDiffers = structureSize != 0 && static_cast<MPI_Aint>(structureSize) != buffer.type->extent;
  return {.code = "wrong-buffer-type",
          .message = fmt::format(
              "the {} has an extent of {} bytes, {}so {} misplaces every element after the first",
              describeHandle(HandleKind::Datatype, buffer.type->handle), buffer.type->extent,
              sizeDiffers ? fmt::format("but the structures are {} bytes apart, ", structureSize) : "",
              currentCallName()),
          .fix =
              "Set the extent to the size of the structure with MPI_Type_create_resized, and commit and use "
              "the resized datatype."};
}

}  // namespace mpisim::shim

#include "mpi_shim/collectives/blocks.hpp"

#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {

std::vector<Buffer> Blocks::stretches() const {
  std::vector<Buffer> joined;
  if (areEven() && whole().bytes() > 0) joined.push_back(whole());
  for (const Buffer& block : listed_) {
    if (block.count == 0) continue;
    if (!joined.empty() && joined.back().type == block.type &&
        joined.back().slice(joined.back().count, 0).address == block.address) {
      joined.back().count += block.count;
    } else {
      joined.push_back(block);
    }
  }
  return joined;
}

void Blocks::leaveOut(int index) {
  if (areEven()) {
    std::vector<Buffer> listed(size_, nothing());
    for (int i = 0; i < size_ && first_.bytes() > 0; ++i) listed[i] = (*this)[i];
    listed_ = std::move(listed);
  }
  listed_[index] = nothing();
}

void Blocks::lendTo(Request& request, Access access) const {
  for (const Buffer& stretch : stretches()) request.watch(stretch, access);
  for (const Buffer& array : arrays_) request.watch(array, Access::Reads);
}

Blocks BufferArguments::divide(int blocks, const BufferNames& names) const {
  if (inPlace()) rejectInPlace(names.buffer);
  if (form == Form::Even) {
    check::count(count, names.count);
    const Buffer first{address, count, &check::datatype(type, names.type)};
    return Blocks(first, blocks);
  }
  if (blocks == 0) return {};

  checkNumbers(counts, blocks, names.counts);
  checkNumbers(displacements, blocks, "the array of displacements");
  if (form == Form::Typed) check::notNull(types, names.types);
  const Datatype* common = form == Form::Varying ? &check::datatype(type, names.type) : nullptr;
  std::vector<Buffer> listed(blocks, Blocks::nothing());
  bool startsAtAddress = false;
  MPI_Count reach = 0;
  for (int i = 0; i < blocks; ++i) {
    if (counts[i] == 0) continue;
    if (counts[i] < 0) rejectElement(MPI_ERR_COUNT, names.counts, i, counts[i], "A count is 0 or more.");
    Buffer block{address, counts[i], common != nullptr ? common : &check::datatype(types[i], names.types)};
    block.address = block.at(displacements[i] * (common != nullptr ? common->extent : 1));
    if (block.bytes() > 0) listed[i] = block;
    startsAtAddress |= displacements[i] == 0;
    reach = std::max(reach, displacements[i] + counts[i]);
  }
  for (int i = 0; common != nullptr && i < blocks; ++i) {
    if (listed[i].count > 0 && displacements[i] < 0)
      check::negativeDisplacement(address, reach > 0, listed[i], i, displacements[i], names.buffer);
  }
  // A block that lies wholly past the end of the buffer may look sound by itself.
  if (common != nullptr && common->category != Category::Derived && startsAtAddress && common->extent > 0) {
    check::array(address, reach, common->extent, names.buffer);
  }
  Blocks divided(std::move(listed));
  if (!rankState().thorough) return divided;
  divided.arrays_ = {memoryOf(counts, blocks), memoryOf(displacements, blocks)};
  if (form == Form::Typed && !currentCall().throughBinding)
    divided.arrays_.push_back(memoryOf(types, blocks, sizeof(MPI_Datatype)));
  return divided;
}

}  // namespace mpisim::shim

#pragma once

#include "mpi_shim/core/request.hpp"

namespace mpisim::shim {

// An array of arguments belongs to MPI for as long as the buffers do.
inline Buffer memoryOf(const void* array, int length, std::size_t elementSize) {
  return {array, length * static_cast<MPI_Count>(elementSize), &predefinedType(MPI_BYTE)};
}
inline Buffer memoryOf(Numbers array, int length) {
  return memoryOf(array.data(), length, array.elementSize());
}

// One side of a collective's buffers, as a block for each rank that it sends to or receives from.
class Blocks {
 public:
  Blocks() = default;
  // `size` blocks like `first`, one after the other.
  explicit Blocks(const Buffer& first, int size = 1)
      : first_(first.bytes() > 0 && size > 0 ? first : nothing()), size_(size) {}
  explicit Blocks(std::vector<Buffer> listed)
      : size_(static_cast<int>(listed.size())), listed_(std::move(listed)) {}

  int size() const { return size_; }
  bool areEven() const { return listed_.empty(); }
  Buffer operator[](int index) const {
    return areEven() ? first_.slice(index * first_.count, first_.count) : listed_[index];
  }
  // Only if they are even.
  Buffer whole() const { return first_.slice(0, size_ * first_.count); }
  // The blocks that have data, in order, with those joined that continue one another.
  std::vector<Buffer> stretches() const;

  // For a neighbour that is MPI_PROC_NULL.
  void leaveOut(int index);
  void lendTo(Request& request, Access access) const;

 private:
  // Empty blocks lose their datatype, which no request would keep alive.
  static Buffer nothing() { return {nullptr, 0, &predefinedType(MPI_BYTE)}; }
  friend struct BufferArguments;

  Buffer first_ = nothing();
  int size_ = 0;
  std::vector<Buffer> listed_;
  std::vector<Buffer> arrays_;  // of counts, displacements and types; only if costly checks are on
};

// The names of the parameters that describe one buffer.
struct BufferNames {
  const char* buffer;
  const char* count;
  const char* counts;
  const char* type;
  const char* types;
};
constexpr BufferNames kSendNames{"sendbuf", "sendcount", "sendcounts", "sendtype", "sendtypes"};
constexpr BufferNames kReceiveNames{"recvbuf", "recvcount", "recvcounts", "recvtype", "recvtypes"};

// A buffer as a call describes it. Nothing is read or checked until it proves to matter on this rank.
struct BufferArguments {
  const void* address = nullptr;
  MPI_Count count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  // The v and w forms.
  enum class Form : std::uint8_t { Even, Varying, Typed } form = Form::Even;
  Numbers counts;
  Numbers displacements;
  const MPI_Datatype* types = nullptr;

  static BufferArguments varying(const void* address, Numbers counts, Numbers displacements,
                                 MPI_Datatype type) {
    return {address, 0, type, Form::Varying, counts, displacements};
  }
  static BufferArguments typed(const void* address, Numbers counts, Numbers displacements,
                               const MPI_Datatype* types) {
    return {address, 0, MPI_DATATYPE_NULL, Form::Typed, counts, displacements, types};
  }

  bool inPlace() const { return address == MPI_IN_PLACE; }
  // Checks the counts and types, but not the memory.
  Blocks divide(int blocks, const BufferNames& names) const;
};

}  // namespace mpisim::shim

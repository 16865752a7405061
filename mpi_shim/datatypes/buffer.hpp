// Moves data between a user's memory and the packed form in which it travels.
#pragma once

#include <functional>

#include "mpi_shim/datatypes/datatype.hpp"

namespace mpisim::shim {

struct Buffer {
  const void* address = nullptr;
  MPI_Count count = 0;
  const Datatype* type = nullptr;

  MPI_Count bytes() const { return count * type->size; }
  Signature signature() const { return type->signatureOf(bytes()); }
  bool isContiguous() const { return type->dense || (type->solid && count <= 1); }
  // Where its first byte is, if it is contiguous.
  std::byte* data() const { return at(type->trueLowerBound); }
  // The address may be MPI_BOTTOM, so this is not pointer arithmetic.
  std::byte* at(MPI_Aint offset) const {
    return reinterpret_cast<std::byte*>(reinterpret_cast<Address>(address) + offset);
  }
  // `length` elements, from element `first` on.
  Buffer slice(MPI_Count first, MPI_Count length) const { return {at(first * type->extent), length, type}; }

  // The lowest address that it touches, and the one after the highest. Only if it has bytes.
  Address begin() const { return reinterpret_cast<Address>(data()) + std::min<MPI_Aint>(lastOffset(), 0); }
  Address end() const {
    return reinterpret_cast<Address>(data()) + std::max<MPI_Aint>(lastOffset(), 0) + type->trueExtent;
  }

 private:
  MPI_Aint lastOffset() const { return (count - 1) * type->extent; }
};

// Writes from.bytes() bytes.
void pack(const Buffer& from, std::byte* to);
// Fills the buffer from its start, with as much of `from` as fits.
void unpack(Bytes from, const Buffer& to);

// A buffer's data in packed form, copied only if it is not contiguous.
class Packed {
 public:
  explicit Packed(const Buffer& buffer) : bytes_(buffer.data(), buffer.bytes()) {
    if (!buffer.isContiguous()) gather(buffer);
  }
  Bytes bytes() const { return bytes_; }

 private:
  void gather(const Buffer& buffer);

  Bytes bytes_;
  std::unique_ptr<std::byte[]> copy_;
};

// The memory of `count` elements, in the order in which it is packed. Runs are plain data, so they can
// describe a layout to another rank.
void forEachRun(const Datatype& type, MPI_Count count, const std::function<void(const Run&)>& visit);
std::vector<Run> runsOf(const Datatype& type, MPI_Count count);
void packRuns(std::span<const Run> runs, const void* base, std::byte* to);
void unpackRuns(Bytes from, std::span<const Run> runs, void* base);

// The basic types of `count` elements, in order, as arrays of one type.
void forEachBasic(const Datatype& type, MPI_Count count,
                  const std::function<void(const Datatype& basic, MPI_Aint offset, MPI_Count length)>& visit);

// The portable representation "external32".
MPI_Count externalSize(const Datatype& type);
void packExternal(const Buffer& from, std::byte* to);
void unpackExternal(const std::byte* from, const Buffer& to);

}  // namespace mpisim::shim

#include "mpi_shim/datatypes/buffer.hpp"

#include <algorithm>
#include <cstring>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/datatypes/walk.hpp"
#include "mpi_shim/misuse/buffer_uses.hpp"
#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {
namespace {

enum class Towards : std::uint8_t { Packed, Memory };

// Copies runs of memory to or from the packed bytes, until those are used up.
template <Towards kDirection>
class Mover {
 public:
  Mover(const void* base, Bytes packed)
      : base_(reinterpret_cast<Address>(base)),
        next_(const_cast<std::byte*>(packed.data())),
        left_(static_cast<MPI_Count>(packed.size())) {}

  [[gnu::always_inline]] bool operator()(const Run& run) {
    const MPI_Count bytes = run.bytes * run.repeat;
    if (bytes > left_) {
      moveLast(run);
      return false;
    }
    move(run);
    left_ -= bytes;
    return true;
  }

 private:
  // A size that the compiler knows turns each copy into a move or two.
  [[gnu::always_inline]] void move(const Run& run) {
    switch (run.bytes) {
      case 1:
        return moveEach(run, 1);
      case 4:
        return moveEach(run, 4);
      case 8:
        return moveEach(run, 8);
      case 16:
        return moveEach(run, 16);
      default:
        return moveEach(run, run.bytes);
    }
  }

  [[gnu::always_inline]] void moveEach(const Run& run, std::size_t bytes) {
    Address address = base_ + run.offset;
    std::byte* packed = next_;
    const MPI_Aint stride = run.stride;
    for (MPI_Count i = run.repeat; i > 0; --i, address += stride, packed += bytes) {
      auto* memory = reinterpret_cast<std::byte*>(address);
      std::memcpy(kDirection == Towards::Packed ? packed : memory,
                  kDirection == Towards::Packed ? memory : packed, bytes);
    }
    next_ = packed;
  }

  [[gnu::noinline]] void moveLast(const Run& run) {
    const MPI_Count whole = left_ / run.bytes;
    moveEach({run.offset, run.bytes, whole, run.stride}, run.bytes);
    moveEach({run.offset + whole * run.stride}, left_ % run.bytes);
  }

  Address base_;
  std::byte* next_;
  MPI_Count left_;
};

template <Towards kDirection>
void moveRuns(std::span<const Run> runs, const void* base, Bytes packed) {
  Mover<kDirection> mover(base, packed);
  for (const Run& run : runs) {
    if (!mover(run)) return;
  }
}

using BasicVisitor = std::function<void(const Datatype&, MPI_Aint, MPI_Count)>;

void visitBasics(const Datatype& type, MPI_Aint offset, MPI_Count count, const BasicVisitor& visit) {
  if (type.size == 0 || count == 0) return;
  if (type.dense && type.sequence.basicType != 0) {
    return visit(*findPredefinedType(type.sequence.basicType), offset + type.trueLowerBound,
                 count * type.sequence.elements);
  }
  for (MPI_Count i = 0; i < count; ++i, offset += type.extent) {
    for (const Block& block : type.blocks) {
      for (MPI_Count k = 0; k < block.repeat; ++k) {
        visitBasics(*block.type, offset + block.offset + k * block.stride, block.length, visit);
      }
    }
  }
}

}  // namespace

void pack(const Buffer& from, std::byte* to) {
  Mover<Towards::Packed> mover(from.address, Bytes(to, from.bytes()));
  walk(*from.type, 0, from.count, mover);
}

void unpack(Bytes from, const Buffer& to) {
  if (from.empty()) return;
  if (hookArea.checksAccesses())
    noteUseOf(to, std::min<MPI_Count>(std::ssize(from), to.bytes()), Access::Writes);
  if (to.isContiguous()) {
    if (to.count > 0) std::memmove(to.data(), from.data(), std::min<std::size_t>(from.size(), to.bytes()));
    return;
  }
  Mover<Towards::Memory> mover(to.address, from);
  walk(*to.type, 0, to.count, mover);
}

void Packed::gather(const Buffer& buffer) {
  copy_ = std::make_unique_for_overwrite<std::byte[]>(bytes_.size());
  pack(buffer, copy_.get());
  bytes_ = {copy_.get(), bytes_.size()};
}

void forEachRun(const Datatype& type, MPI_Count count, const std::function<void(const Run&)>& visit) {
  auto visitAll = [&](const Run& run) {
    visit(run);
    return true;
  };
  walk(type, 0, count, visitAll);
}

std::vector<Run> runsOf(const Datatype& type, MPI_Count count) {
  std::vector<Run> runs;
  forEachRun(type, count, [&](const Run& run) { runs.push_back(run); });
  return runs;
}

void packRuns(std::span<const Run> runs, const void* base, std::byte* to) {
  std::size_t bytes = 0;
  for (const Run& run : runs) bytes += run.bytes * run.repeat;
  moveRuns<Towards::Packed>(runs, base, {to, bytes});
}

void unpackRuns(Bytes from, std::span<const Run> runs, void* base) {
  moveRuns<Towards::Memory>(runs, base, from);
}

void forEachBasic(const Datatype& type, MPI_Count count, const BasicVisitor& visit) {
  visitBasics(type, 0, count, visit);
}

}  // namespace mpisim::shim

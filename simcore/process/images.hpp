// States of a process, each kept as the lines of memory in which it differs from its base. Going back to one
// takes a tenth of the time of a fork. They lie in a ring that all copies of the process share.
#pragma once

#include <csetjmp>

#include "simcore/process/written_memory.hpp"

namespace mpisim::own_process {

using ImageId = std::uint64_t;  // 0 for none

class Images {
 public:
  static constexpr std::size_t kLeastRing = 4 * kMiB;

  // `ring` is shared memory. Like `memory`, this object must lie apart.
  Images(WrittenMemory& memory, Range ring) : memory_(memory), ring_(ring) {}

  // 0 without a base, or if it differs too much from that. It returns again, with nothing, after each
  // restore().
  [[gnu::noinline]] std::optional<ImageId> save();
  // Returns only if the image is gone, or is not of the present base.
  void restore(ImageId image);

 private:
  struct Header;
  struct Piece;

  ImageId write(const std::jmp_buf& registers);
  std::byte* at(std::uint64_t position) const;
  [[noreturn]] void apply();

  WrittenMemory& memory_;
  Range ring_;
  std::uint64_t populated_ = 0;  // which stretch of the ring
  ImageId restored_ = 0;
  alignas(16) std::array<std::byte, 64 * kKiB> sideStack_;
};

}  // namespace mpisim::own_process

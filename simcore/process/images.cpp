#include "simcore/process/images.hpp"

#include <cstring>

// The checked form refuses a jump to another stack.
extern "C" [[noreturn]] void mpisimLongJump(const std::jmp_buf, int) noexcept asm("_longjmp");

namespace mpisim::own_process {
namespace {

using machine::kCacheLine;
using machine::pageSize;

// The ring begins with the number of bytes that have ever been put in it.
constexpr std::size_t kRingStart = kCacheLine;
constexpr std::size_t kLargestImage = kMiB;

}  // namespace

struct Images::Header {
  int base = 0;
  std::size_t size = 0;  // of the pieces that follow
  std::jmp_buf registers;
};

// Its bytes follow.
struct Images::Piece {
  Address address = 0;
  std::size_t size = 0;
};

std::byte* Images::at(std::uint64_t position) const {
  // No image wraps round, as there is room for one more behind the end.
  return ring_.data() + kRingStart + position % (ring_.size() - kRingStart - kLargestImage);
}

ImageId Images::write(const std::jmp_buf& registers) {
  std::uint64_t& written = *reinterpret_cast<std::uint64_t*>(ring_.data());
  const ImageId image = written + kCacheLine;
  if (image / kLargestImage != populated_) {
    populated_ = image / kLargestImage;
    const auto begin = reinterpret_cast<Address>(at(image));
    memory_.populate({begin, std::min(begin + kLargestImage + kLargestImage / 4, ring_.end)});
  }
  std::byte* const first = at(image) + sizeof(Header);
  std::byte* next = first;
  const auto add = [&](Range range) {
    if (next + sizeof(Piece) + range.size() > at(image) + kLargestImage) return false;
    new (next) Piece{range.begin, range.size()};
    next = std::copy_n(range.data(), range.size(), next + sizeof(Piece));
    return true;
  };
  Range stack = memory_.mainStack();
  if (machine::stackPointer() < stack.end && stack.end - machine::stackPointer() < kGiB)
    stack.begin = roundDown(machine::stackPointer(), kCacheLine);
  bool fits = add(stack);
  for (const WrittenMemory::Changed& page : memory_.changes()) {
    for (std::size_t line = 0; line < pageSize() && fits; line += kCacheLine) {
      const Range now{page.address + line, page.address + line + kCacheLine};
      if (std::memcmp(now.data(), page.before->data() + line, kCacheLine) != 0) fits = add(now);
    }
  }
  // What did not fit has overwritten older images all the same.
  written = roundUp(image + sizeof(Header) + (next - first), kCacheLine);
  Header& header = *new (at(image)) Header{memory_.base(), static_cast<std::size_t>(next - first)};
  std::memcpy(header.registers, registers, sizeof header.registers);
  return fits ? image : 0;
}

std::optional<ImageId> Images::save() {
  std::jmp_buf registers;
  if (_setjmp(registers) != 0) return std::nullopt;
  return memory_.findChanges() ? write(registers) : 0;
}

void Images::apply() {
  for (const WrittenMemory::Changed& page : memory_.changes())
    std::memcpy(reinterpret_cast<void*>(page.address), page.before, pageSize());
  const auto& header = *reinterpret_cast<const Header*>(at(restored_));
  const auto* next = reinterpret_cast<const std::byte*>(&header + 1);
  for (const std::byte* const end = next + header.size; next < end;) {
    const auto& piece = *reinterpret_cast<const Piece*>(next);
    std::memcpy(reinterpret_cast<void*>(piece.address), &piece + 1, piece.size);
    next += sizeof piece + piece.size;
  }
  mpisimLongJump(header.registers, 1);
}

void Images::restore(ImageId image) {
  const std::uint64_t written = *reinterpret_cast<const std::uint64_t*>(ring_.data());
  const bool isKept = written - image < ring_.size() - kRingStart - 2 * kLargestImage;
  if (!isKept || reinterpret_cast<const Header*>(at(image))->base != memory_.base()) return;
  restored_ = image;
  // Only from there are all changes found, those to the stack in use included.
  const auto findAndApply = [](void* self) {
    Images& images = *static_cast<Images*>(self);
    if (images.memory_.findChanges()) images.apply();
  };
  machine::mpisimCallOnStack(this, findAndApply,
                             reinterpret_cast<Address>(sideStack_.data() + sideStack_.size() - kCacheLine));
}

}  // namespace mpisim::own_process

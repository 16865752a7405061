#include "simcore/process/images.hpp"

#include <cstring>
#include <utility>

// The checked form refuses a jump to another stack.
extern "C" [[noreturn]] void mpisimLongJump(const std::jmp_buf, int) noexcept asm("_longjmp");

namespace mpisim::own_process {
namespace {

using machine::kCacheLine;

// The ring begins with the number of bytes that have ever been put in it.
constexpr std::size_t kRingStart = kCacheLine;
constexpr std::size_t kLargestImage = kMiB;

}  // namespace

struct Images::Header {
  int base = 0;
  Range stack;           // its bytes follow
  std::size_t size = 0;  // of those, and of the pieces after them
  std::jmp_buf registers;
};

// The lines follow.
struct Images::Piece {
  Address sheet = 0;
  LineSet lines = 0;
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
  Range stack = memory_.mainStack();
  if (machine::stackPointer() < stack.end && stack.end - machine::stackPointer() < kGiB)
    stack.begin = roundDown(machine::stackPointer(), kCacheLine);
  std::size_t size = stack.size();
  for (const WrittenMemory::Sheet& sheet : memory_.ownSheets())
    size += sheet.changed != 0 ? sizeof(Piece) + std::popcount(sheet.changed) * kLineSize : 0;
  if (sizeof(Header) + size > kLargestImage) return 0;

  std::byte* next = std::copy_n(stack.data(), stack.size(), first);
  for (const WrittenMemory::Sheet& sheet : memory_.ownSheets()) {
    if (sheet.changed == 0) continue;
    next = reinterpret_cast<std::byte*>(new (next) Piece{sheet.address, sheet.changed} + 1);
    forEachLine(sheet.changed, [&](std::size_t line) {
      next = static_cast<std::byte*>(mempcpy(next, sheet.now() + line, kLineSize));
    });
  }
  written = roundUp(image + sizeof(Header) + size, kCacheLine);
  Header& header = *new (at(image)) Header{memory_.base(), stack, size};
  std::memcpy(header.registers, registers, sizeof header.registers);
  return image;
}

std::optional<ImageId> Images::save() {
  std::jmp_buf registers;
  if (_setjmp(registers) != 0) return std::nullopt;
  return memory_.findChanges() ? write(registers) : 0;
}

void Images::apply() {
  for (const WrittenMemory::Sheet& sheet : memory_.ownSheets())
    forEachLine(sheet.changed,
                [&](std::size_t line) { std::memcpy(sheet.now() + line, sheet.before + line, kLineSize); });
  const auto& header = *reinterpret_cast<const Header*>(at(restored_));
  const auto* const first = reinterpret_cast<const std::byte*>(&header + 1);
  std::memcpy(header.stack.data(), first, header.stack.size());
  for (const std::byte* next = first + header.stack.size(); next < first + header.size;) {
    const auto& piece = *reinterpret_cast<const Piece*>(std::exchange(next, next + sizeof(Piece)));
    forEachLine(piece.lines, [&](std::size_t line) {
      std::memcpy(reinterpret_cast<void*>(piece.sheet + line), std::exchange(next, next + kLineSize),
                  kLineSize);
    });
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

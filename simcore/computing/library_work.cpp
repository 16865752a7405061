#include "simcore/computing/library_work.hpp"

#include <algorithm>

namespace mpisim {
namespace {

// Floating point would raise the program's flags.
using Huge = __int128;

Work boundedByMemory(std::uint64_t instructions, Huge busy, Huge transfers) {
  constexpr Huge kLongest = Huge{1} << 60;
  const auto ticks = static_cast<Ticks>(std::min(std::max(busy, transfers), kLongest));
  return {instructions, ticks, ticks - static_cast<Ticks>(std::min(busy, kLongest))};
}

Huge sizeOfShape(LibraryCode term, const TermSizes& sizes) {
  constexpr int kCblasLeft = 141;
  const auto says = [&](char letter) { return sizes.option == letter || sizes.option == letter - 'A' + 'a'; };
  const Huge area = Huge{sizes.a} * sizes.b;
  if (term.shape == LibraryCode::Sided)
    return area * (says('L') || sizes.option == kCblasLeft ? sizes.a : sizes.b);
  if (says('N')) return 0;
  if (term.shape == LibraryCode::Volume) return area * sizes.c;
  const Huge shorter = std::min(sizes.a, sizes.b);
  return (3 * area - shorter * shorter) * shorter / 2;
}

}  // namespace

Work workOfCopy(std::uint64_t destination, std::uint64_t source, std::uint64_t bytes, const Core& core,
                ResidentMemory& resident) {
  const std::uint64_t lines = bytes >> Core::kLineBits;
  Huge transfers = 0;
  for (const std::uint64_t address : {source, destination}) {
    if (address != 0)
      transfers += Huge{lines} * core.levels[resident.sweep(address >> Core::kLineBits, lines, core)].perLine;
  }
  const std::uint64_t instructions = bytes / (source != 0 ? 8 : 16);
  return boundedByMemory(instructions, Huge{instructions} * kTicksPerInstruction, transfers);
}

Work workOfTerm(LibraryCode term, const TermSizes& sizes, const Core& core) {
  if (sizes.a <= 0 || sizes.b <= 0 || sizes.c <= 0) return {};
  // In operations on doubles, of which a complex one has four and a single one half.
  const Huge operations = sizeOfShape(term, sizes) * term.thirds / 3;
  const int elementBytes = (term.single != 0 ? 4 : 8) * (term.complex != 0 ? 2 : 1);
  const Huge flops = operations * elementBytes * (term.complex != 0 ? 2 : 1) / 8;

  constexpr std::array kSlowerThanProduct{4, 3, 1, 2};
  const Huge busy = flops * kSlowerThanProduct[term.kind] * core.perThousandFlops / 1000;
  // The blocked routines read each of their matrices about once.
  const Huge elements = term.kind == LibraryCode::Vectors ? operations
                        : term.kind == LibraryCode::MatrixAndVector
                            ? operations / 2
                            : Huge{sizes.a} * sizes.b + Huge{sizes.a + sizes.b} * sizes.c;
  const Huge bytes = operations > 0 ? elements * elementBytes : 0;
  int level = 0;
  while (level < Core::kCaches && bytes > core.levels[level].bytes) ++level;
  return boundedByMemory(0, busy, (bytes >> Core::kLineBits) * core.levels[level].perLine);
}

}  // namespace mpisim

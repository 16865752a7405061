#include "mpi_shim/datatypes/layout.hpp"

#include <algorithm>
#include <optional>

#include "mpi_shim/datatypes/walk.hpp"

namespace mpisim::shim {
namespace {

// A sequence is hashed as a polynomial, so that joining and repeating need not visit its elements.
constexpr std::uint64_t kModulus = (std::uint64_t{1} << 61) - 1;
constexpr std::uint64_t kBase = 0x0b5ad4eceda1ce2b;

std::uint64_t multiplyAdd(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const __uint128_t value = static_cast<__uint128_t>(a) * b + c;
  const std::uint64_t folded =
      static_cast<std::uint64_t>(value & kModulus) + static_cast<std::uint64_t>(value >> 61);
  return folded >= kModulus ? folded - kModulus : folded;
}

// A sequence of one basic type has no hash until it meets another.
TypeSequence hashed(const TypeSequence& sequence) {
  if (sequence.basicType == 0) return sequence;
  return TypeSequence{sequence.basicType, kBase, 0, 1}.repeated(sequence.elements);
}

// Wide enough for any product of two arguments.
using Wide = __int128_t;

class Bound {
 public:
  explicit Bound(bool upper) : upper_(upper) {}

  // Markers, once there are any, alone decide a bound.
  void include(Wide value, bool isMarker = false) {
    if (isMarker < marked_) return;
    if (!known_ || isMarker > marked_ || (value > value_) == upper_) value_ = value;
    known_ = true;
    marked_ = isMarker;
  }
  Wide value() const { return value_; }
  bool marked() const { return marked_; }

 private:
  Wide value_ = 0;
  bool upper_;
  bool known_ = false;
  bool marked_ = false;
};

bool fits(Wide value) { return value == static_cast<MPI_Aint>(value); }
bool isEmpty(const Block& block) { return block.length == 0 || block.repeat == 0; }

bool measureBounds(Datatype& type) {
  Bound lower(false), upper(true), trueLower(false), trueUpper(true);
  for (const Block& block : type.blocks) {
    if (isEmpty(block)) continue;
    const Datatype& part = *block.type;
    const Wide across = Wide{block.length - 1} * part.extent;
    const Wide along = Wide{block.repeat - 1} * block.stride;
    const Wide first = block.offset + std::min<Wide>(across, 0) + std::min<Wide>(along, 0);
    const Wide last = block.offset + std::max<Wide>(across, 0) + std::max<Wide>(along, 0);
    if (part.size > 0 || part.explicitLowerBound)
      lower.include(first + part.lowerBound, part.explicitLowerBound);
    if (part.size > 0 || part.explicitUpperBound) {
      upper.include(last + part.lowerBound + part.extent, part.explicitUpperBound);
    }
    if (part.size == 0) continue;
    trueLower.include(first + part.trueLowerBound);
    trueUpper.include(last + part.trueLowerBound + part.trueExtent);
  }
  type.lowerBound = static_cast<MPI_Aint>(lower.value());
  type.extent = static_cast<MPI_Aint>(upper.value() - lower.value());
  type.trueLowerBound = static_cast<MPI_Aint>(trueLower.value());
  type.trueExtent = static_cast<MPI_Aint>(trueUpper.value() - trueLower.value());
  type.explicitLowerBound = lower.marked();
  type.explicitUpperBound = upper.marked();
  return fits(upper.value() - lower.value()) && fits(trueUpper.value() - trueLower.value());
}

bool isSolid(const Block& block) {
  const Datatype& part = *block.type;
  return (part.dense || (part.solid && block.length == 1)) &&
         (block.repeat == 1 || block.stride == block.length * part.size);
}

void updateDense(Datatype& type) { type.dense = type.solid && (type.extent == type.size || type.size == 0); }

// Joins `run` to `last` if it continues it.
bool extend(Run& last, const Run& run) {
  if (run.repeat != 1) return false;
  if (last.repeat == 1 && run.offset == last.offset + last.bytes) {
    last.bytes += run.bytes;
    return true;
  }
  if (run.bytes != last.bytes) return false;
  if (last.repeat == 1) last.stride = run.offset - last.offset;
  if (run.offset != last.offset + last.repeat * last.stride) return false;
  ++last.repeat;
  return true;
}

// Empty if nesting would make the list much longer than the type's own description.
std::vector<Run> flatten(const Datatype& type) {
  const std::size_t mostVisits = 4096 + 4 * type.blocks.size();
  std::size_t visits = 0;
  std::vector<Run> runs;
  auto add = [&](const Run& run) {
    if (runs.empty() || !extend(runs.back(), run)) runs.push_back(run);
    return ++visits <= mostVisits;
  };
  if (!walk(type, 0, 1, add)) return {};
  runs.shrink_to_fit();
  return runs;
}

constexpr std::size_t kMostStretches = 1 << 16;

}  // namespace

void TypeSequence::append(const TypeSequence& next) {
  if (next.elements == 0) return;
  if (elements == 0) {
    *this = next;
  } else if (basicType != 0 && basicType == next.basicType) {
    elements += next.elements;
  } else {
    const TypeSequence first = hashed(*this);
    const TypeSequence second = hashed(next);
    *this = {multiplyAdd(first.hash, second.scale, second.hash), multiplyAdd(first.scale, second.scale, 0), 0,
             elements + next.elements};
  }
}

TypeSequence TypeSequence::repeated(MPI_Count times) const {
  if (times == 0 || elements == 0) return {};
  if (basicType != 0) return {0, 1, basicType, elements * times};
  TypeSequence result;
  for (TypeSequence power = *this;; power.append(TypeSequence(power))) {
    if (times % 2 != 0) result.append(power);
    if ((times /= 2) == 0) return result;
  }
}

TypeSequence Datatype::sequenceOf(MPI_Count bytes, MPI_Count* leftOver) const {
  TypeSequence result;
  for (const Datatype* type = this; type != nullptr && type->size > 0;) {
    result.append(type->sequence.repeated(bytes / type->size));
    bytes %= type->size;
    const Datatype* cut = nullptr;
    for (auto block = type->blocks.begin(); bytes > 0 && cut == nullptr && block != type->blocks.end();
         ++block) {
      const MPI_Count count = block->length * block->repeat;
      if (bytes < count * block->type->size) {
        cut = block->type.get();
      } else {
        result.append(block->type->sequence.repeated(count));
        bytes -= count * block->type->size;
      }
    }
    type = cut;
  }
  if (leftOver != nullptr) *leftOver = bytes;
  return result;
}

bool measure(Datatype& type) {
  type.solid = true;
  std::optional<MPI_Aint> solidEnd;
  for (const Block& block : type.blocks) {
    const Datatype& part = *block.type;
    if (isEmpty(block) || part.size == 0) continue;
    const Wide count = Wide{block.length} * block.repeat;
    if (!fits(count) || !fits(type.size + count * part.size)) return false;
    const MPI_Count bytes = block.length * block.repeat * part.size;
    const MPI_Aint start = block.offset + part.trueLowerBound;
    type.solid = type.solid && isSolid(block) && solidEnd.value_or(start) == start;
    solidEnd = start + bytes;
    type.element = type.size == 0 || type.element == part.element ? part.element : nullptr;
    type.size += bytes;
    type.alignment = std::max(type.alignment, part.alignment);
    type.placedByAddress = type.placedByAddress || part.placedByAddress;
    type.sequence.append(part.sequence.repeated(block.length * block.repeat));
  }
  if (type.size == 0 && !type.blocks.empty()) type.element = type.blocks.front().type->element;
  const bool boundsFit = measureBounds(type);
  updateDense(type);
  return boundsFit;
}

void padToAlignment(Datatype& type) {
  const MPI_Aint excess = type.extent % type.alignment;
  if (!type.explicitUpperBound && excess > 0) type.extent += type.alignment - excess;
  updateDense(type);
}

void resize(Datatype& type, MPI_Aint lowerBound, MPI_Aint extent) {
  type.lowerBound = lowerBound;
  type.extent = extent;
  type.explicitLowerBound = type.explicitUpperBound = true;
  updateDense(type);
}

void commit(Datatype& type) {
  if (type.committed) return;
  type.committed = true;
  if (type.solid) return;
  type.runs = flatten(type);
  type.overlapsItself = namesAByteTwice(type, 1);
}

std::vector<Stretch> sortedStretches(const Datatype& type, MPI_Aint offset, MPI_Count count) {
  std::vector<Stretch> stretches;
  auto add = [&](const Run& run) {
    if (stretches.size() + run.repeat > kMostStretches) return false;
    for (MPI_Count i = 0; i < run.repeat; ++i) {
      const MPI_Aint begin = run.offset + i * run.stride;
      stretches.push_back({begin, begin + run.bytes});
    }
    return true;
  };
  if (!walk(type, offset, count, add)) return {};
  const auto byAddress = [](const Stretch& a, const Stretch& b) { return a.begin < b.begin; };
  if (!std::is_sorted(stretches.begin(), stretches.end(), byAddress)) {
    std::sort(stretches.begin(), stretches.end(), byAddress);
  }
  return stretches;
}

bool namesAByteTwice(const Datatype& type, MPI_Count count) {
  // Most types only move forwards, which settles it without a list.
  std::optional<MPI_Aint> reached;
  std::size_t visits = 0;
  auto movesOn = [&](const Run& run) {
    const bool forwards =
        run.offset >= reached.value_or(run.offset) && (run.repeat == 1 || run.stride >= run.bytes);
    reached = run.offset + (run.repeat - 1) * run.stride + run.bytes;
    return forwards && ++visits <= kMostStretches;
  };
  if (walk(type, 0, count, movesOn) || visits > kMostStretches) return false;
  const std::vector<Stretch> stretches = sortedStretches(type, 0, count);
  const auto meet = [](const Stretch& a, const Stretch& b) { return b.begin < a.end; };
  return std::adjacent_find(stretches.begin(), stretches.end(), meet) != stretches.end();
}

}  // namespace mpisim::shim

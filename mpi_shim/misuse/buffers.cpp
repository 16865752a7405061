// Checks that a buffer's memory is what its count and datatype say.
#include <fmt/core.h>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/datatypes/walk.hpp"
#include "mpi_shim/misuse/buffer_uses.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/misuse/declared_types.hpp"
#include "mpi_shim/misuse/freed_buffers.hpp"
#include "mpi_shim/misuse/layout_causes.hpp"
#include "mpi_shim/misuse/subject.hpp"
#include "simcore/ranks/rank_threads.hpp"

namespace mpisim::shim {
namespace {

using this_rank::Region;
using this_rank::Storage;

constexpr Address kPageSize = 4096;
// No memory lies beyond it, and an unset pointer does.
constexpr Address kLastAddress = Address{1} << 56U;

[[noreturn, gnu::cold]] void rejectAddress(const Buffer& buffer, const char* name) {
  if (buffer.address == MPI_IN_PLACE) {
    reject(MPI_ERR_BUFFER, {.code = "misplaced-in-place",
                            .message = fmt::format("{} is MPI_IN_PLACE, which this call does not allow there",
                                                   subjectFor(name)),
                            .fix = "Pass the address of the data."});
  }
  const auto value = reinterpret_cast<Address>(buffer.address);
  reject(
      MPI_ERR_BUFFER,
      {.code = "invalid-buffer",
       .message =
           fmt::format("{} is {}, but the call uses {} bytes of it", subjectFor(name),
                       value == 0 ? "a null pointer" : fmt::format("the number {}, not an address", value),
                       buffer.bytes()),
       .fix =
           "Allocate the buffer on this rank before the call. For a single variable pass its address, as in "
           "&variable. A std::vector needs resize, not reserve."});
}

// The heap block or variable that a buffer starts in.
struct Home {
  Region region;
  std::optional<DeclaredVariable> variable;

  explicit Home(Address address) : region(this_rank::regionAround(reinterpret_cast<const void*>(address))) {
    const bool declared = region.storage == Storage::Stack || region.storage == Storage::Global ||
                          region.storage == Storage::ReadOnly;
    if (declared && rankState().thorough) variable = variableAt(reinterpret_cast<const void*>(address));
    if (region.storage == Storage::Heap && rankState().thorough) findVector(address);
  }

  // Its elements may fill only a part of the block.
  void findVector(Address address) {
    const auto pointer =
        pointerTo(reinterpret_cast<const void*>(address), region.begin, currentOrigin().site);
    if (!pointer || pointer->end == 0) return;
    variable = {
        .name = pointer->name,
        .type = pointer->end < region.end ? "std::vector, which needs resize and not reserve" : "std::vector",
        .begin = region.begin,
        .end = pointer->end,
        .container = pointer->container};
  }

  Address begin() const { return variable ? variable->begin : region.begin; }
  Address end() const { return variable ? variable->end : region.end; }
  Address roomFrom(Address address) const { return std::max(end(), address) - address; }
  bool holds(const Buffer& buffer) const {
    return region.storage == Storage::Unknown || buffer.end() <= end();
  }

  std::string describe() const {
    if (variable) return fmt::format("'{}' ({})", variable->name, variable->type);
    if (region.storage == Storage::Heap) return "the allocated block";
    return region.storage == Storage::Stack ? "the stack" : "the program's static data";
  }
};

Mistake tooSmall(const Buffer& buffer, const Home& home, const char* name) {
  const Address needed = buffer.end() - buffer.begin();
  const Address room = home.roomFrom(buffer.begin());
  const Address skipped = buffer.begin() - home.begin();
  Mistake mistake{
      .code = "buffer-too-small",
      .message = fmt::format("{} needs {} bytes for {} x {}, but {} has only {}{}", subjectFor(name), needed,
                             buffer.count, describeHandle(HandleKind::Datatype, buffer.type->handle),
                             home.describe(), room, skipped > 0 ? " from there on" : ""),
      .fix = "Make the buffer larger or the count smaller. A count is in elements, not bytes."};
  if (home.region.storage == Storage::Heap && skipped == 0 && room > 0 && needed % room == 0) {
    mistake.notes.push_back(fmt::format(
        "That is the size of {} such blocks. Rows that were allocated one by one are not adjacent: "
        "allocate a matrix as one block, or pass one row at a time. With malloc, multiply the count "
        "by the size of an element.",
        needed / room));
  }
  blameGaps(buffer, room, mistake);
  return mistake;
}

// `origin` is the address that the program passed. `why` ends the message.
void checkStart(const Buffer& buffer, Address origin, bool originHoldsData, const char* name,
                std::string_view why, const char* fix) {
  if (origin < kPageSize || origin > kLastAddress) return;
  const Home home(origin);
  // The address just behind a variable may be that of the next.
  const bool isKnown = home.region.storage == Storage::Heap || (home.variable && originHoldsData);
  if (!isKnown || buffer.begin() >= home.begin()) return;
  stopWithError({.code = "buffer-too-small",
                 .message = fmt::format("{} reaches {} bytes before the start of {}{}", subjectFor(name),
                                        home.begin() - buffer.begin(), home.describe(), why),
                 .fix = fix});
}

// Of the structures in the array at the buffer's address, or 0.
std::size_t structureSizeAt(const Buffer& buffer, const Home& home) {
  if (home.region.storage != Storage::Heap) return home.variable ? home.variable->structureSize : 0;
  const auto pointer = pointerTo(buffer.address, home.region.begin, currentOrigin().site);
  return pointer ? pointer->structureSize : 0;
}

// Finds the first thing wrong with one buffer.
class Inspection {
 public:
  Inspection(Access access, const char* name) : access_(access), name_(name) {}

  void inspect(const Buffer& buffer) {
    const Home home(buffer.begin());
    checkStorage(buffer, home.region.storage);
    const Datatype& type = *buffer.type;
    const bool hasParts = type.placedByAddress || type.sequence.basicType == 0;
    // A type made from addresses may span several variables, and then only its parts can be judged.
    const bool scattered = type.placedByAddress && !home.holds(buffer.slice(0, 1));
    if (rankState().thorough) hasParts ? inspectParts(buffer) : inspectType(buffer, home);
    if (rankState().thorough && !fault_ && buffer.count > 1 && hasParts && home.holds(buffer))
      inspectExtent(buffer, home);
    if (scattered || home.holds(buffer)) return;
    overrun_ = std::max(overrun_, buffer.end() - home.end());
    if (!fault_) fault_ = tooSmall(buffer, home, name_);
  }

  // How many bytes past its memory the buffer reaches.
  Address overrun() const { return overrun_; }

  bool foundFault() const { return fault_.has_value(); }

  void report(bool stop) {
    if (fault_) rankState().blamedSite = currentOrigin().site;
    // Receiving over a pointer would only add a crash to the finding.
    if (fault_ && access_ == Access::Writes && fault_->code == std::string_view("pointer-passed-as-data"))
      stop = true;
    if (stop) stopWithError(std::move(*fault_));
    if (fault_) return reportError(std::move(*fault_));
    if (warning_) reportWarning(std::move(*warning_));
  }

 private:
  static constexpr int kMostParts = 64;

  void checkStorage(const Buffer& buffer, Storage storage) const {
    if (storage == Storage::FreedHeap) {
      stopWithError(withFreeingPlace(
          {.code = "invalid-buffer",
           .message = fmt::format("{} points to memory that has been freed", subjectFor(name_)),
           .fix = "Free the buffer after its last use. A container that grows or is destroyed also "
                  "frees its old elements."},
          reinterpret_cast<const void*>(buffer.begin())));
    }
    if (storage == Storage::ReadOnly && access_ == Access::Writes) {
      stopWithError(
          {.code = "invalid-buffer",
           .message = fmt::format("{} points to a constant, which the call cannot write", subjectFor(name_)),
           .fix = "Receive into an array or variable, not into a string literal or a const object."});
    }
  }

  void inspectParts(const Buffer& buffer) {
    for (const Block& block : buffer.type->blocks) {
      if (block.length == 0 || block.type->size == 0) continue;
      for (MPI_Count i = 0; i < block.repeat && partsLeft_ > 0; ++i) {
        --partsLeft_;
        inspect({buffer.at(block.offset + i * block.stride), block.length, block.type.get()});
      }
    }
  }

  // A wrong extent shows only from the second element on.
  void inspectExtent(const Buffer& buffer, const Home& home) {
    inspectParts(buffer.slice(1, 1));
    const std::size_t structureSize = structureSizeAt(buffer, home);
    const bool misplaced = fault_ && fault_->code != std::string_view("buffer-too-small");
    if (misplaced || (!fault_ && driftsAcross(buffer, structureSize)))
      fault_ = wrongExtent(buffer, structureSize);
  }

  void inspectType(const Buffer& buffer, const Home& home) {
    // A vector with a negative stride does not start at its first element.
    if (buffer.begin() != reinterpret_cast<Address>(buffer.data())) return;
    std::optional<TypeObjection> objection = objectToType(buffer, home.region, home.variable);
    if (!objection) return;
    std::optional<Mistake>& first = objection->harmless ? warning_ : fault_;
    if (!first) first = std::move(objection->mistake);
  }

  Access access_;
  const char* name_;
  int partsLeft_ = kMostParts;
  Address overrun_ = 0;
  std::optional<Mistake> fault_;
  std::optional<Mistake> warning_;
};

void checkSelfOverlap(const Buffer& buffer, const char* name) {
  const Datatype& type = *buffer.type;
  const bool elementsInterleave = buffer.count > 1 && std::abs(type.extent) < type.trueExtent;
  if (!type.overlapsItself &&
      !(elementsInterleave && rankState().thorough && namesAByteTwice(type, buffer.count))) {
    return;
  }
  reportError(
      {.code = "buffer-in-use",
       .message = fmt::format("the datatype for {} puts two elements in the same memory", subjectFor(name)),
       .fix = "Check the datatype's strides, displacements and extent. Only a send may name memory twice."});
}

[[gnu::noinline]] MPI_Count inspectClosely(const Buffer& buffer, Access access, const char* name,
                                           bool mayBeShort) {
  const auto origin = reinterpret_cast<Address>(buffer.address);
  if (buffer.begin() >= origin) {
    checkStart(buffer, buffer.begin(), false, name, "", "Look for an index or offset that can be negative.");
  } else if (!buffer.type->placedByAddress) {
    checkStart(buffer, origin, buffer.end() > origin, name,
               ", since its datatype has a negative displacement, stride or extent",
               "Check the datatype's displacements and stride. They count from the address that is passed.");
  }
  Inspection inspection(access, name);
  inspection.inspect(buffer);
  const Address overrun = inspection.overrun();
  // Reading a little too far does no further harm, so the run goes on to what else may be wrong.
  inspection.report(access == Access::Writes ? overrun > 0 && !mayBeShort : overrun > kPageSize / 4);
  if (access == Access::Writes && !inspection.foundFault()) checkSelfOverlap(buffer, name);
  if (overrun == 0) return buffer.count;
  const MPI_Count extent = buffer.type->extent;
  const MPI_Count lost = extent > 0 ? (static_cast<MPI_Count>(overrun) + extent - 1) / extent : buffer.count;
  return std::max<MPI_Count>(buffer.count - lost, 0);
}

[[gnu::noinline]] MPI_Count examineAnywhere(const Buffer& buffer, Access access, const char* name,
                                            bool mayBeShort) {
  MPI_Count bytes = 0;
  if (__builtin_mul_overflow(buffer.count, buffer.type->size, &bytes))
    check::count(-1, "the size of the data");
  if (bytes == 0) return buffer.count;
  const Address begin = buffer.begin();
  const Address end = buffer.end();
  if (begin < kPageSize || begin > kLastAddress || buffer.address == MPI_IN_PLACE)
    rejectAddress(buffer, name);
  RankState& state = rankState();
  const Region region = this_rank::regionAround(reinterpret_cast<const void*>(begin));
  if (region.storage == Storage::Stack && !state.thorough && !this_rank::anyRankHadThreads)
    state.plainStack = {region.begin, region.end};
  const bool plain =
      begin >= region.begin && end <= region.end && region.storage != Storage::FreedHeap &&
      (access == Access::Reads || (region.storage != Storage::ReadOnly && !buffer.type->overlapsItself));
  const MPI_Count existing =
      plain && !state.thorough ? buffer.count : inspectClosely(buffer, access, name, mayBeShort);
  if (state.thorough || interval_tree::meets(state.pendingWrites, begin, end)) {
    checkNotInUse(buffer.slice(0, existing), access, name);
    if (access == Access::Reads && state.thorough) noteUseOf(buffer, bytes, access);
  }
  return existing;
}

// Returns how many of the buffer's elements exist.
[[gnu::always_inline]] inline MPI_Count examine(const Buffer& buffer, Access access, const char* name,
                                                bool mayBeShort) {
  const RankState& state = rankState();
  const Range stack = state.plainStack;
  const auto begin = reinterpret_cast<Address>(buffer.data());
  MPI_Count bytes = 0;
  const bool fitsOnStack = stack.contains(begin) && buffer.type->dense &&
                           !__builtin_mul_overflow(buffer.count, buffer.type->size, &bytes) &&
                           static_cast<Address>(bytes) <= stack.end - begin;
  return fitsOnStack && state.pendingWrites == nullptr ? buffer.count
                                                       : examineAnywhere(buffer, access, name, mayBeShort);
}

}  // namespace

void check::buffer(const Buffer& buffer, Access access, const char* name) {
  examine(buffer, access, name, false);
}

MPI_Count check::receiveRoom(const Buffer& buffer, const char* name) {
  return examine(buffer, Access::Writes, name, true);
}

void check::array(const void* elements, MPI_Count count, std::size_t elementSize, const char* name) {
  if (!rankState().thorough || count <= 0) return;
  if (const ForeignCall* foreign = currentCall().foreign) {
    const auto copy = std::ranges::find(foreign->copies, elements, &ForeignCall::Copy::translated);
    if (copy != foreign->copies.end()) {
      elements = copy->original;
      elementSize = copy->originalElementSize;
      count = std::min<MPI_Count>(count, static_cast<MPI_Count>(copy->count));
    }
  }
  const auto address = reinterpret_cast<Address>(elements);
  const Home home(address);
  const Address room = home.roomFrom(address) / elementSize;
  if (home.region.storage == Storage::Unknown || room >= static_cast<Address>(count)) return;
  stopWithError({.code = "buffer-too-small",
                 .message = fmt::format("{} needs {} elements, but {} has only {}", subjectFor(name), count,
                                        home.describe(), room),
                 .fix = "Give the array as many elements as the call's count says."});
}

void check::negativeDisplacement(const void* origin, bool originHoldsData, const Buffer& block, int index,
                                 MPI_Count displacement, const char* name) {
  checkStart(
      block, reinterpret_cast<Address>(origin), originHoldsData, name,
      fmt::format(", since the displacement for rank {} is {}", index, displacement),
      "Count each displacement in elements from the start of the buffer: the first is 0, and each is the "
      "one before plus that rank's count.");
}

bool check::overlap(const Buffer& first, const Buffer& second) {
  if (first.bytes() == 0 || second.bytes() == 0) return false;
  if (first.end() <= second.begin() || second.end() <= first.begin()) return false;
  if (first.begin() == second.begin() || (first.isContiguous() && second.isContiguous())) return true;
  if (!rankState().thorough) return false;
  const auto stretchesOf = [](const Buffer& buffer) {
    return sortedStretches(*buffer.type, reinterpret_cast<MPI_Aint>(buffer.address), buffer.count);
  };
  const std::vector<Stretch> firsts = stretchesOf(first);
  const std::vector<Stretch> seconds = stretchesOf(second);
  for (auto a = firsts.begin(), b = seconds.begin(); a != firsts.end() && b != seconds.end();) {
    if (a->begin < b->end && b->begin < a->end) return true;
    ++(a->end <= b->end ? a : b);
  }
  return false;
}

}  // namespace mpisim::shim

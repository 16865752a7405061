// What the code that the compiler plugin inserts shares with the runtime. Programs have its layout
// compiled in, so members are only ever added at the end.
//
// Inserted code finds it by a segment register or by the name `mpisim_hook_area`. So that code is the same in
// executables and libraries, and has none of it among the ranks' variables.
#pragma once

#include <array>

#include "simcore/base/block_code.hpp"
#include "simcore/base/ids.hpp"

namespace mpisim {

// Whether the source asks for a load. An optimising compiler may make one ahead of its condition.
enum class Certainty : std::uint8_t { Sure, Likely, Doubtful };

// One instruction's access to memory, as the plugin describes it.
struct AccessCode {
  static constexpr std::uint32_t kSlotsPerShape = 4096;
  static constexpr std::array<std::uint8_t, 8> kSizes{1, 2, 4, 8, 10, 16, 32, 64};
  static constexpr std::uint32_t kSlots = 2 * kSizes.size() * kSlotsPerShape;

  // Instructions may share a slot if they have the same shape: they write or read as many bytes.
  std::uint32_t slot() const { return (writes * kSizes.size() + sizeIndex) * kSlotsPerShape + number; }

  std::uint32_t number : 12 = 0;
  std::uint32_t sizeIndex : 3 = 0;
  std::uint32_t writes : 1 = 0;
  std::uint32_t certainty : 2 = 0;   // a Certainty
  std::uint32_t mayBeWider : 1 = 0;  // a vector load, of which only some elements may be used
  std::uint32_t mayPoll : 1 = 0;     // a load with which the program may be waiting for a flag
  std::uint32_t atomic : 1 = 0;      // it reads and writes in one step
  std::uint32_t inFrame : 1 = 0;
  std::uint32_t declaredAtomic : 1 = 0;  // by the source, whatever the instruction
  std::uint32_t lanes : 8 = 0;  // of a vector whose elements a predicate chooses, in the processor's terms
  std::uint32_t unused : 1 = 0;
};

// The memory that a library call, or an instruction that repeats, uses through one of its arguments.
struct ArgumentCode {
  // In terms of the arguments `first` and `second`. What an input function writes depends on its result.
  enum Extent : std::uint8_t {
    Units,          // `first` units
    Product,        // `first` times `second` bytes
    FirstByte,      // all that is sure
    String,         // with its terminator
    BoundedString,  // as String, up to `first` bytes
    CopyOfString,   // as long as the string `first`
    Appended,       // the string `first`, at the end of this one
    Compared,       // as far as it equals the string `first`
    Format,         // the strings that follow a format of printf
    FortranItem,    // `first` units, where that is an int
    FortranArray,   // the elements of an array descriptor
    KeepArguments,  // for those below, which come after the call
    ResultUnits,    // as many bytes as the result
    ResultProduct,  // the result times `first` bytes
    ResultString,   // the string that is there now, unless the result is null
    ResultPrinted,  // the result plus one
    ResultCut,      // as ResultPrinted, up to `first` bytes
    ChooseFill,     // no argument: the function is about to fill some stack
    FrameFilled,    // likewise: it has filled its frame, and not yet used it
    MayPoll,        // no argument: the call reads a window in a loop that may be waiting for a flag
  };

  bool followsCall() const { return extent > KeepArguments && extent <= ResultCut; }

  std::uint32_t pointer : 3 = 0;  // these count the arguments from 0
  std::uint32_t writes : 1 = 0;
  std::uint32_t extent : 6 = Units;
  std::uint32_t first : 3 = 0;
  std::uint32_t second : 3 = 0;
  std::uint32_t unitLog : 2 = 0;  // a unit has 2 to this power bytes
  std::uint32_t atomic : 1 = 0;
  std::uint32_t unused : 13 = 0;
};

// What an instruction may do without asking the runtime: access [begin, begin + length), or, `turns` times,
// access `begin` and move that on by `stride`.
struct AccessSlot {
  Address begin = 0;
  std::size_t length = 0;
  std::ptrdiff_t stride = 0;
  std::int64_t turns = 0;
};

// A range that a slot has been given, kept by an address in it. An instruction that goes from block to block,
// as along a list, finds its ranges here.
struct alignas(32) RecentRange {
  static constexpr std::size_t kUnit = 64;
  static constexpr std::size_t kCount = 1 << 16;
  static std::size_t indexOf(Address address) { return address / kUnit % kCount; }

  Address begin = 0;
  Address end = 0;
  std::uint64_t age = 0;
};

struct alignas(64) HookArea {
  using Routine = void (*)();
  enum Watching : std::uint8_t {
    Nothing,
    Accesses,          // functions go over to their watched copies
    AccessesAndFills,  // and ask for the fill of each frame
  };

  // Values of the limits.
  static constexpr std::uint64_t kAtOnce = 0;
  static constexpr std::uint64_t kNoLimit = 0xFFE0'0000'0000'0000;

  bool checksAccesses() const { return watching != Nothing && !metering; }
  void setFill(std::uint8_t byte) { fill[0] = fill[1] = byte * 0x0101010101010101; }
  void renewFillAllowance() {
    deepestFilled = ~Address{};
    bytesRefilled = 0;
  }

  // What unset variables hold.
  std::array<std::uint64_t, 2> fill{};
  std::uint8_t watching = Nothing;
  std::uint64_t bytesToFill = 0;
  std::array<std::uint64_t, 4> spilled{};

  Routine fillStack = nullptr;
  Routine fillRegisters = nullptr;
  // The second of each is for functions that use wide vector registers.
  std::array<Routine, 2> accessMissed{};
  std::array<Routine, 2> argumentUsed{};

  // Large frames are filled when the stack first gets that deep, and again only as the computation pays.
  Address deepestFilled = 0;
  std::uint64_t bytesRefilled = 0;

  std::uint64_t ageOfValidRanges = 0;

  // For the processor model. A loop calls `gateReached` once the instruction counter has the value that is
  // given for its copy, and goes on in the copy that `watching` then asks for.
  std::uint64_t plainLimit = 0;
  std::uint64_t watchedLimit = 0;
  std::uint64_t traceRoom = 0;  // the steps of `trace` that are yet to be filled
  bool metering = false;        // the watched copy serves the model, and not the checks
  std::array<Routine, 2> gateReached{};
  std::array<Routine, 2> libraryCalled{};
  Routine blockEntered = nullptr;
  Routine accessTraced = nullptr;  // to stand in for `accessMissed`

  std::array<std::uint64_t, 5> reserved{};
  std::array<AccessSlot, AccessCode::kSlots> slots{};
  // For reading, and for writing.
  std::array<std::array<RecentRange, RecentRange::kCount>, 2> recentRanges{};
  // It is filled from its end.
  std::array<TracedStep, 1 << 16> trace{};
};

[[gnu::visibility("hidden")]] extern constinit HookArea hookArea;

}  // namespace mpisim

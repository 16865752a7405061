// Why a rank stopped for good, and how that is put to the user.
#pragma once

#include <string>

#include "simcore/findings/finding.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {

enum class CrashCause : std::uint8_t {
  NullPointer,
  BadAddress,
  WriteToConstant,
  StackOverflow,
  StackOverrun,
  IntegerDivision,
  FloatingPointTrap,
  IllegalInstruction,
  Assertion,  // the detail is its condition
  Abort,
  Signal,     // the detail is its name
  Exception,  // the detail is its type and text
  DoubleFree,
  InvalidFree,
  HeapDamage,
  BlockOverrun,
  BlockUnderrun,
  AccessBehindBlock,  // the detail of these four says what the rank did
  AccessBeforeBlock,
  AccessAfterFree,
  AccessOutsideBlocks,
  ProvenEndless,
  OverBudget,  // the detail is the budget
  SelfLock,
  Sanitizer,  // the detail is its name for the fault
};

struct Crash {
  CrashCause cause = CrashCause::Abort;
  RankId rank = 0;
  std::string detail;
  std::vector<Address> stack;
  this_rank::Region block;  // of the heap, if one has a part in it
};

Finding findingFor(const Crash& crash);

}  // namespace mpisim

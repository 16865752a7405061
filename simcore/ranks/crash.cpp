#include "simcore/ranks/crash.hpp"

#include <fmt/core.h>

namespace mpisim {
namespace {

struct Wording {
  const char* code;
  const char* deed;  // follows "rank N"; {} stands for the detail, {1} for the size of the block
  const char* label;
  const char* fix;
};

Wording wordingFor(CrashCause cause) {
  constexpr const char* kCheckSizes =
      "The faulty write came earlier. Check the sizes given to malloc (count * sizeof) against the indices "
      "that are used.";
  switch (cause) {
    case CrashCause::NullPointer:
      return {"invalid-memory-access", "used a null pointer (segmentation fault)", "crashes here",
              "Allocate the memory on every rank that uses it. Each rank has its own variables: what one "
              "rank allocates does not exist on the others."};
    case CrashCause::BadAddress:
      return {"invalid-memory-access", "used memory that it does not have (segmentation fault)",
              "crashes here",
              "Check that each index here is within its array, and that each pointer was set on this rank."};
    case CrashCause::WriteToConstant:
      return {"invalid-memory-access", "wrote to read-only memory (segmentation fault)", "crashes here",
              "String literals and constants cannot be changed. Copy the value into an array first."};
    case CrashCause::StackOverrun:
      return {"invalid-memory-access", "wrote past the end of an array", "noticed here",
              "Make the arrays of this function large enough for all that is written into them."};
    case CrashCause::StackOverflow:
      return {"stack-overflow", "ran out of its 8 MiB of stack (stack overflow)", "overflows the stack",
              "Allocate large local arrays with malloc or std::vector, and check that recursion ends."};
    case CrashCause::IntegerDivision:
      return {
          "arithmetic-fault", "divided an integer by zero (SIGFPE)", "divides here",
          "Check the divisor. Expressions such as `rank` or `size - 1` are zero for some ranks or counts."};
    case CrashCause::FloatingPointTrap:
      return {"arithmetic-fault", "raised a floating-point exception that it had asked to trap (SIGFPE)",
              "traps here", "Look for a division by zero, an overflow or an uninitialised value here."};
    case CrashCause::IllegalInstruction:
      return {"program-aborted", "reached an illegal instruction", "crashes here",
              "Check that this function returns a value on every path, and compile with -Wall."};
    case CrashCause::Assertion:
      return {"assertion-failed", "failed the assertion `{}`", "the assertion fails",
              "Find out why the condition is false. If that depends on the order of messages, name their "
              "source or tag, or make the code right for every order."};
    case CrashCause::Abort:
      return {"program-aborted", "called abort()", "aborts here",
              "Look at the rank's last output, and at the condition that leads here."};
    case CrashCause::Signal:
      return {"program-aborted", "was killed by the signal SIG{}", "the signal arrives here",
              "Look at the condition that leads here, or install a handler for the signal."};
    case CrashCause::Exception:
      return {"uncaught-exception", "ended with {}", "thrown here",
              "Remove the cause of the exception, or catch it and call MPI_Abort with a message."};
    case CrashCause::DoubleFree:
      return {
          "heap-misuse", "freed memory that was already free (double free)", "frees it again",
          "Free each block once. Setting a pointer to NULL after freeing it makes a second free harmless."};
    case CrashCause::InvalidFree:
      return {"heap-misuse", "freed a pointer that did not come from malloc or new", "frees it here",
              "Free only the very pointer that was allocated, and only on the ranks that allocated it."};
    case CrashCause::BlockOverrun:
      return {"heap-misuse", "wrote past the end of an allocated block of {1} bytes", "noticed here",
              kCheckSizes};
    case CrashCause::BlockUnderrun:
      return {"heap-misuse", "wrote before the start of an allocated block", "noticed here",
              "The faulty write came earlier. Look for an index that can be negative."};
    case CrashCause::HeapDamage:
      return {"heap-misuse", "wrote outside an allocated block, and damaged the heap", "noticed here",
              kCheckSizes};
    case CrashCause::AccessBehindBlock:
      return {"heap-misuse", "{0} of an allocated block of {1} bytes, which goes past its end",
              "goes past the end",
              "Check the size that was allocated (count * sizeof) against the indices that are used here."};
    case CrashCause::AccessBeforeBlock:
      return {"heap-misuse", "{0} of an allocated block of {1} bytes, which is before its start",
              "is outside the block",
              "Look for an index that can be negative, or far too large for its own block."};
    case CrashCause::AccessAfterFree:
      return {"heap-misuse", "{} of a block that was already free (use after free)", "uses it again",
              "Free a block only after its last use. After realloc, or after a container has grown, old "
              "pointers into it are no longer valid."};
    case CrashCause::AccessOutsideBlocks:
      return {"heap-misuse", "{} outside every allocated block", "is outside any block",
              "Check that the index here is within its array, and that the array has not been freed."};
    case CrashCause::ProvenEndless:
      return {"endless-loop", "is in a loop that changes nothing and calls no MPI function, so it never ends",
              "loops for ever",
              "Make each pass change what the loop's condition tests: a step may be 0 on this rank. Nothing "
              "outside a rank changes its variables. To wait for a message, call MPI_Wait, or "
              "MPI_Test inside the loop."};
    case CrashCause::OverBudget:
      return {"endless-loop", "was stopped after {} instructions without waiting for another rank",
              "was still running here",
              "Check the condition of this loop. If the computation really is that long, raise the budget "
              "with --spin-limit."};
    case CrashCause::Sanitizer:
      return {"invalid-memory-access", "was stopped by AddressSanitizer for a {}", "makes the access",
              "AddressSanitizer's own report, in the rank's output, says where that memory came from."};
    case CrashCause::SelfLock:
      return {"endless-loop", "waits for a lock or condition, and has no other thread that could release it",
              "waits for ever", "Unlock a mutex before locking it again."};
  }
  __builtin_unreachable();
}

}  // namespace

Finding findingFor(const Crash& crash) {
  const Wording wording = wordingFor(crash.cause);
  const bool hangs = std::string_view(wording.code) == "endless-loop";
  Finding finding{.kind = hangs ? FindingKind::Deadlock : FindingKind::Crash,
                  .code = wording.code,
                  .message = fmt::format("rank {} {}", crash.rank,
                                         fmt::format(fmt::runtime(wording.deed), crash.detail,
                                                     crash.block.end - crash.block.begin)),
                  .places = {{.ranks = {crash.rank}, .stack = crash.stack, .label = wording.label}},
                  .fix = wording.fix};
  const auto addPlace = [&](Address site, const char* label) {
    if (site != 0) finding.places.push_back({.ranks = {crash.rank}, .stack = {site}, .label = label});
  };
  if (crash.stack.empty() && crash.block.allocatedAt != 0)
    finding.places.clear();  // noticed at the rank's end
  addPlace(crash.block.freedAt, "freed it here");
  addPlace(crash.block.allocatedAt, "the block was allocated here");
  return finding;
}

}  // namespace mpisim

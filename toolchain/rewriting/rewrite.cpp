// The two copies of a function have the same frame. So each call enters the plain one, and goes over to the
// watched one at the function's fork if the runtime asks for that.
#include "toolchain/rewriting/rewrite.hpp"

#include <utility>

#include "toolchain/rewriting/access_checks.hpp"
#include "toolchain/rewriting/block_codes.hpp"
#include "toolchain/rewriting/counting.hpp"
#include "toolchain/rewriting/renamed_copy.hpp"

namespace mpisim::rewriting {
namespace {

std::string forkCode(Copy copy, HookArea::Watching least, const std::string& label) {
  // A debugger puts a breakpoint on the line in both copies. Skipping the no-op makes it stop once.
  return copy == Copy::Plain ? processor::jumpIfWatching(least, renamed(label)) : "\tnop\n" + label + ":\n";
}

void linkForks(const Listing& listing, Copy copy, Edits& edits) {
  using enum HookArea::Watching;
  std::size_t entered = Listing::none;
  for (const Statement& statement : listing.statements) {
    const bool isFork = statement.kind == Statement::Kind::Fork;
    if (!listing.functions[statement.function].copyable ||
        (!isFork && statement.kind != Statement::Kind::Instruction)) {
      continue;
    }
    const bool atEntry = std::exchange(entered, statement.function) != statement.function;
    const std::string number = std::to_string(statement.function);
    if (isFork) {
      edits.insertAfter(statement, forkCode(copy, Accesses, ".Lmpisim_fork" + number));
    } else if (atEntry && !listing.compilation.optimised && statement.function != 0) {
      // The fork comes after the frame has been filled.
      edits.insertBefore(statement, forkCode(copy, AccessesAndFills, ".Lmpisim_entry" + number));
    }
  }
}

// A register may keep the address of a switch's table while its loop changes copies. So there is one table,
// which leads to the plain copy.
void linkCases(const Listing& listing, Edits& edits) {
  for (const Statement& label : listing.statements) {
    if (label.kind == Statement::Kind::Label && listing.cases.contains(label.text) &&
        listing.functions[label.function].copyable)
      edits.insertAfter(label, processor::jumpIfWatching(HookArea::Accesses, renamed(label.text)));
  }
}

std::string rewritten(std::string_view assembly, const Listing& listing, Copy copy) {
  Edits edits;
  if (!listing.hasOtherSyntax()) {
    linkForks(listing, copy, edits);
    if (copy == Copy::Plain) linkCases(listing, edits);
    processor::fillFrames(listing, edits);
  }
  const std::string blockCodes = copy == Copy::Watched ? traceBlocks(listing, edits) : "";
  countInstructions(listing, copy, edits);
  if (copy == Copy::Plain) return edits.appliedTo(assembly);
  checkAccesses(listing, edits);
  return renamedCopy(edits.appliedTo(assembly)) + blockCodes;
}

}  // namespace

std::string rewrite(std::string_view compiled, const Compilation& compilation) {
  const std::string assembly = processor::prepared(compiled);
  Listing listing(assembly, compilation);
  std::string result = rewritten(assembly, listing, Copy::Plain);
  result.append("\n\t.set ").append(countedMark).append(", 1\n");
  if (!listing.hasOtherSyntax()) {
    for (Function& function : listing.functions) function.surroundings.checksAccesses = true;
    result += rewritten(assembly, listing, Copy::Watched);
  }
  return processor::finished(result);
}

}  // namespace mpisim::rewriting

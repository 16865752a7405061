// The two copies of a function have the same frame. So each call enters the plain one, and goes over to the
// watched one at the function's fork if the runtime asks for that.
#include "toolchain/rewriting/rewrite.hpp"

#include "toolchain/rewriting/access_checks.hpp"
#include "toolchain/rewriting/counting.hpp"
#include "toolchain/rewriting/renamed_copy.hpp"

namespace mpisim::rewriting {
namespace {

void linkForks(const Listing& listing, Copy copy, Edits& edits) {
  for (const Statement& statement : listing.statements) {
    if (statement.kind != Statement::Kind::Fork || !listing.functions[statement.function].copyable) continue;
    const std::string label = ".Lmpisim_fork" + std::to_string(statement.function);
    // A debugger puts a breakpoint on the line in both copies. Skipping the no-op makes it stop once.
    edits.insertAfter(statement, copy == Copy::Plain ? processor::jumpIfWatching(renamed(label))
                                                     : "\tnop\n" + label + ":\n");
  }
}

std::string rewritten(std::string_view assembly, const Listing& listing, Copy copy) {
  Edits edits;
  if (!listing.hasOtherSyntax()) {
    processor::fillFrames(listing, edits);
    linkForks(listing, copy, edits);
  }
  countInstructions(listing, copy, edits);
  if (copy == Copy::Watched) checkAccesses(listing, edits);
  return edits.appliedTo(assembly);
}

}  // namespace

std::string rewrite(std::string_view assembly, const Compilation& compilation) {
  Listing listing(assembly, compilation);
  std::string result = rewritten(assembly, listing, Copy::Plain);
  result.append("\n\t.set ").append(countedMark).append(", 1\n");
  if (listing.hasOtherSyntax()) return result;
  for (Function& function : listing.functions) function.surroundings.checksAccesses = true;
  return result + renamedCopy(rewritten(assembly, listing, Copy::Watched));
}

}  // namespace mpisim::rewriting

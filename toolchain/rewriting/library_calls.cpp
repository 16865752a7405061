#include "toolchain/rewriting/library_calls.hpp"

#include "support/text.hpp"
#include "toolchain/rewriting/linear_algebra.hpp"

namespace mpisim::rewriting {

void describeLibraryCall(const Listing& listing, std::size_t index, Edits& edits) {
  const Statement& call = listing.statements[index];
  const std::string_view function = call.instruction.target;
  if (listing.find(function) != Listing::none) return;
  const auto tell = [&](LibraryCode code) {
    return processor::tellLibraryCall(code, listing.surroundingsOf(index));
  };
  if (isOneOf(function, {"memcpy", "memmove", "mempcpy", "__memcpy_chk", "__memmove_chk"})) {
    edits.insertBefore(call, tell({.event = LibraryCode::Copies}));
  } else if (isOneOf(function, {"memset", "__memset_chk"})) {
    edits.insertBefore(call, tell({.event = LibraryCode::Fills}));
  } else if (const std::vector<LibraryCode> terms = termsOfRoutine(function); !terms.empty()) {
    edits.insertBefore(call, tell({.event = LibraryCode::BeginsAlgebra}));
    for (const LibraryCode term : terms) edits.insertAfter(call, tell(term));
  }
}

}  // namespace mpisim::rewriting

// How a call says that the program did something wrong.
#pragma once

#include <string>
#include <vector>

#include "mpi_shim/core/call.hpp"
#include "simcore/findings/finding.hpp"

namespace mpisim::shim {

struct Mistake {
  const char* code = "";  // has a lesson in report/lessons
  std::string message;
  std::string fix;
  std::vector<Place> places;  // the one to blame first; if empty, the current call
  std::vector<std::string> notes;
};

// Adds the throw, if the rank is unwinding from an exception or handling one.
Finding withException(Finding finding);

// The current call, with the user's stack.
Place here(std::string label = "");
// An earlier call of this rank.
Place placeOf(const CallRecord& call, std::string label);
Place placeOf(RankId rank, const Origin& origin, std::string label);

// Unwinds to the entry point, which calls the program's error handler and returns the code.
struct CallFailed {
  int errorCode;
};

// Ends the current call. Under a fatal error handler the rank stops with a finding; else throws CallFailed.
[[noreturn]] void reject(int errorCode, Mistake mistake);
// With the code "invalid-argument".
[[noreturn]] void rejectArgument(int errorCode, std::string message, std::string fix);

// These report and carry on, whatever the error handler.
void reportError(Mistake mistake);
void reportWarning(Mistake mistake);
// Stops the rank, whatever the error handler: going on would damage its memory.
[[noreturn]] void stopWithError(Mistake mistake);

}  // namespace mpisim::shim

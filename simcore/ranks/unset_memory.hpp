// What the program finds in memory that it has not set. The engine may change all of this between executions,
// and must then drop the steps and snapshots that it has kept.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim::this_rank {

// As an int 2122219134, as a float 8.4e37, as a double 2.0e301, and as a pointer no possible address.
inline std::uint8_t unsetFill = 0x7E;

// For finding the allocation that a result depends on. A site is the return address of a call that allocates,
// or an address in the line that opens a function or declares an array of variable length.
struct FillExperiment {
  std::uint8_t fill = 0;
  std::set<Address> chosenSites;  // their blocks get `fill` in place of unsetFill
  std::set<Address> seenSites;    // the host adds each site that allocates unset memory
  std::set<Address> stackSites;   // those of them that are not calls
  // Of the function with this site, the first so many variables get `fill`. The host lists their names.
  Address frameSite = 0;
  std::size_t chosenVariables = 0;
  std::vector<std::string> variables;
};
inline FillExperiment* fillExperiment = nullptr;

std::uint8_t experimentalFillFor(Address site);
inline std::uint8_t unsetFillFor(Address site) {
  return fillExperiment ? experimentalFillFor(site) : unsetFill;
}

}  // namespace mpisim::this_rank

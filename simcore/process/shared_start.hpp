// Interpreters that have started alike hold nearly the same pages. One of them lends its own to the others,
// which copy a page when they write to it. No byte that a rank can see changes.
#pragma once

#include "simcore/ranks/address_space.hpp"

namespace mpisim::own_process {

// Before the interpreter starts.
void watchPythonArenas();
// Shares Python's arenas and `heap`, which must never be discarded, with the first of these processes that is
// alike. True if there is none, and this one lends its pages instead.
bool borrowOrLend(std::span<const int> lenders, Range heap);

}  // namespace mpisim::own_process

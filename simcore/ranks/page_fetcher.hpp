// Has the kernel clear pages on another core before the job needs them. That is a third of the time of a
// million ranks in a virtual machine, whose host must first find the pages.
#pragma once

#include "simcore/ranks/address_space.hpp"

namespace mpisim::page_fetcher {

// Until then, and if there can be no thread, `fetch` does nothing.
void start();
// For memory that is mapped, and about to be used from its beginning.
void fetch(Range range);

}  // namespace mpisim::page_fetcher

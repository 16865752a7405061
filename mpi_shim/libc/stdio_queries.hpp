// stdio asks two things of a file without using its size. Answered in full, they would make `check` try every
// order of ranks that only append to one log.
#pragma once

namespace mpisim::libc {

// Whether the running system call is the fstat by which stdio sizes a buffer.
bool stdioSizesBuffer();
// Whether it is the seek by which stdio opens a file for appending.
bool stdioOpensForAppending();

}  // namespace mpisim::libc

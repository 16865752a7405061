#include "mpi_shim/libc/stdio_queries.hpp"

#include <link.h>

#include <algorithm>

#include "mpi_shim/libc/process.hpp"
#include "simcore/ranks/unwinding.hpp"

namespace mpisim::libc {
namespace {

// Empty if libc does not export it, which only costs schedules.
Range codeOf(const char* function) {
  const EngineScope scope;
  Dl_info place{};
  void* symbol = nullptr;
  if (dladdr1(dlsym(RTLD_NEXT, function), &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr)
    return {};
  const auto begin = reinterpret_cast<Address>(place.dli_saddr);
  return {begin, begin + static_cast<const ElfW(Sym)*>(symbol)->st_size};
}

bool isCalledFrom(const Range& code) {
  return std::ranges::any_of(unwindStack(), [&](Address each) { return code.contains(each); });
}

}  // namespace

bool stdioSizesBuffer() {
  static const Range allocating = codeOf("_IO_file_doallocate");
  return isCalledFrom(allocating);
}

bool stdioOpensForAppending() {
  static const Range opening = codeOf("_IO_file_fopen");
  static const Range adopting = codeOf("fdopen");
  return isCalledFrom(opening) || isCalledFrom(adopting);
}

}  // namespace mpisim::libc

#include "simcore/ranks/user_code_list.hpp"

// Pairs of begin and end, then zero.
extern "C" {
[[gnu::visibility("default")]] mpisim::Address mpisim_user_code[129];
}

namespace mpisim {

void listUserCode(const ProgramLayout& layout) {
  std::size_t count = 0;
  for (const LoadedFile& file : layout.files()) {
    if (file.system || count + 2 >= std::size(mpisim_user_code)) continue;
    mpisim_user_code[count++] = file.code.begin;
    mpisim_user_code[count++] = file.code.end;
  }
}

}  // namespace mpisim

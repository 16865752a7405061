#pragma once

#include <array>

namespace mpisim::test {

// Stepping uses the stack.
inline constexpr std::array kSteppedBuilds = {
    "-mno-red-zone -O0", "-mno-red-zone -O2", "-mno-red-zone -Os -fPIC -fcf-protection",
    "-mno-red-zone -cxx=clang++ -O2", "-mno-red-zone -cxx=clang++ -O1 -fPIC"};

inline constexpr std::array kWaysToGenerateCode = {"-mcx16 -O0", "-mcx16 -O3 -fPIC -fno-plt",
                                                   "-mcx16 -cc=clang -O3"};

}  // namespace mpisim::test

#pragma once

#include <array>

namespace mpisim::test {

inline constexpr std::array kSteppedBuilds = {"-O0", "-O2", "-Os -fPIC -mbranch-protection=standard",
                                              "-cxx=clang++ -O2", "-cxx=clang++ -O1 -fPIC"};

inline constexpr std::array kWaysToGenerateCode = {"-O0 -mcmodel=tiny", "-O2 -fPIC -fno-plt",
                                                   "-O3 -mno-outline-atomics",
                                                   "-cc=clang -O3 -mno-outline-atomics"};

}  // namespace mpisim::test

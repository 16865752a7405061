#pragma once

#include <cstdint>

namespace mpisim {

enum class ScalarKind : std::uint8_t {
  Unknown,    // a union, a bit field, an enumeration, the inside of a library's class
  Character,  // any one-byte integer, which programs also use as raw storage for other types
  Signed,
  Unsigned,
  Boolean,
  Floating,
  Complex,
  Pointer,
  Between,  // no scalar begins here: it is a structure's padding, or the middle of a number. `name` says
            // whose
};

}  // namespace mpisim

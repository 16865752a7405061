// Turns values into bytes and back, for processes of one version of mpisim on one machine. Every field of
// a structure travels without being listed. The types are named in wire.cpp and course/wire_values.cpp, so
// that few sources compile wire_codec.hpp.
#pragma once

#include <string>
#include <string_view>

namespace mpisim::wire {

template <class T>
std::string encode(const T& value);

// Throws Refusal if the bytes are cut short.
template <class T>
T decode(std::string_view bytes);

}  // namespace mpisim::wire

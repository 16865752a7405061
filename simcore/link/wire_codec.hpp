// The definitions for wire.hpp. Slow to compile: include it only where a type is made to travel.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "simcore/link/fields.hpp"
#include "simcore/link/wire.hpp"
#include "support/refusal.hpp"

namespace cereal {

template <class Archive, mpisim::wire::PlainStructure T>
void serialize(Archive& archive, T& structure) {
  mpisim::wire::visitFields(structure, archive);
}

}  // namespace cereal

namespace mpisim::wire {

template <class T>
std::string encode(const T& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <class T>
T decode(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  T value;
  try {
    cereal::BinaryInputArchive{stream}(value);
  } catch (const cereal::Exception&) {
    throw Refusal("a message between mpisim's processes was cut short");
  }
  return value;
}

}  // namespace mpisim::wire

// Lets sources that include only wire.hpp pass a type. Use it in namespace mpisim.
#define MPISIM_WIRE_VALUE(Type)                   \
  template std::string wire::encode(const Type&); \
  template Type wire::decode<Type>(std::string_view)

// Reaches all the fields of a plain structure, which C++20 cannot list.
#pragma once

#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <cstddef>
#include <type_traits>

namespace mpisim::wire {

// It must have no base class and no C array.
template <class T>
concept PlainStructure = std::is_class_v<T> && std::is_aggregate_v<T> && !requires {
  typename T::iterator;
};

struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

// A structure has as many fields as it takes initialisers.
template <class T, class... Fields>
constexpr std::size_t countFields() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return countFields<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

#define MPISIM_VISIT_FIELDS(z, count, unused)                                                  \
  void visitFields(auto& structure, auto& visit, std::integral_constant<std::size_t, count>) { \
    auto& [BOOST_PP_ENUM_PARAMS_Z(z, count, field)] = structure;                               \
    visit(BOOST_PP_ENUM_PARAMS_Z(z, count, field));                                            \
  }
BOOST_PP_REPEAT_FROM_TO(1, 41, MPISIM_VISIT_FIELDS, )
#undef MPISIM_VISIT_FIELDS

// Calls `visit` once, with all the fields.
template <PlainStructure T>
void visitFields(T& structure, auto& visit) {
  visitFields(structure, visit, std::integral_constant<std::size_t, countFields<T>()>{});
}

}  // namespace mpisim::wire

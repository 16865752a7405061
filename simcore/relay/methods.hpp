// Calls of member functions as bytes: a position in a list, then the arguments.
#pragma once

#include <array>
#include <tuple>

#include "simcore/relay/codec.hpp"

namespace mpisim::relay {

template <auto kMethod, class = decltype(kMethod)>
struct Method;

template <auto kMethod, class Owner, class Returned, class... Parameters>
struct Method<kMethod, Returned (Owner::*)(Parameters...)> {
  using Class = Owner;
  using Result = Returned;
  using Arguments = std::tuple<std::decay_t<Parameters>...>;

  static void write(Writer& writer, const std::decay_t<Parameters>&... arguments) {
    (writer.put(arguments), ...);
  }
  // Braces fix the order of reading.
  static Arguments read([[maybe_unused]] Reader& reader) {
    return {reader.get<std::decay_t<Parameters>>()...};
  }
  static Result call(Class& target, const Arguments& arguments) {
    return std::apply([&](const auto&... each) { return (target.*kMethod)(each...); }, arguments);
  }
};

template <auto kMethod>
using ResultOf = typename Method<kMethod>::Result;

template <auto... kMethods>
struct MethodList {
  // 0 is left for padding.
  template <auto kMethod>
  static constexpr std::uint8_t kNumber = [] {
    constexpr std::array kMatches{std::is_same_v<Method<kMethod>, Method<kMethods>>...};
    std::uint8_t index = 0;
    while (!kMatches.at(index)) ++index;
    return index + 1;
  }();

  template <auto kMethod, class... Arguments>
  static void write(Writer& writer, const Arguments&... arguments) {
    writer.put(kNumber<kMethod>);
    Method<kMethod>::write(writer, arguments...);
  }

  // Reads one call, and passes its Method and arguments to `visit`.
  template <class Visitor>
  static void read(Reader& reader, Visitor&& visit) {
    using Step = void (*)(Reader&, Visitor&);
    static constexpr std::array<Step, sizeof...(kMethods)> kSteps{
        [](Reader& from, Visitor& to) { to(Method<kMethods>{}, Method<kMethods>::read(from)); }...};
    const auto number = reader.get<std::uint8_t>();
    if (number > kSteps.size()) rejectMessage();
    if (number != 0) kSteps[number - 1](reader, visit);
  }
};

// Makes a call that has been read, and writes its result.
template <class Called>
void callAndAnswer(typename Called::Class& target, const typename Called::Arguments& arguments,
                   Writer& answer) {
  if constexpr (std::is_void_v<typename Called::Result>) {
    Called::call(target, arguments);
  } else {
    answer.put(Called::call(target, arguments));
  }
}

}  // namespace mpisim::relay

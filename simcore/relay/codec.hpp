// The bytes that cross a channel. Unlike wire.hpp this leaves messages where they are, and writes no padding,
// so that equal values give equal bytes.
#pragma once

#include <cstring>
#include <memory_resource>
#include <optional>
#include <string>

#include "simcore/link/fields.hpp"
#include "simcore/protocol/group.hpp"

namespace mpisim::relay {

constexpr std::size_t kDataAlignment = 16;

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Group>;
template <class T>
concept View = std::is_same_v<T, std::string_view> || std::is_same_v<T, std::span<typename T::element_type>>;
template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

class Writer {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (Scalar<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, Origin>) {
      const Origin named(nameSite != nullptr ? nameSite(value.site) : value.site, value.callId);
      put(std::bit_cast<std::uint64_t>(named));
    } else if constexpr (Optional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (wire::PlainStructure<T>) {
      const auto putAll = [&](const auto&... fields) { (put(fields), ...); };
      wire::visitFields(const_cast<T&>(value), putAll);
    } else {
      putElements(value);
    }
  }

  void align() { bytes.append(-bytes.size() % kDataAlignment, '\0'); }

  std::string bytes;
  Address (*nameSite)(Address) = nullptr;

 private:
  template <class T>
  void putElements(const T& elements) {
    put<std::uint64_t>(elements.size());
    if constexpr (Scalar<typename T::value_type> && std::ranges::contiguous_range<T>) {
      if (elements.empty()) return;
      align();
      bytes.append(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof elements[0]);
    } else {
      for (const auto& element : elements) put(element);
    }
  }
};

// Throws Refusal.
[[noreturn]] void rejectMessage();

// Views that it returns point into the message, or into `storage`.
class Reader {
 public:
  Reader(std::string_view message, std::pmr::memory_resource& storage, std::size_t position = 0)
      : message_(message), storage_(storage), position_(position) {}

  std::size_t position() const { return position_; }
  bool atEnd() const { return position_ >= message_.size(); }

  template <class T>
  T get() {
    T value{};
    read(value);
    return value;
  }

  template <class T>
  void read(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = get<std::uint8_t>() != 0;
    } else if constexpr (Scalar<T> || std::is_same_v<T, Origin>) {
      std::memcpy(&value, take(sizeof value), sizeof value);
    } else if constexpr (Optional<T>) {
      if (get<bool>()) read(value.emplace());
    } else if constexpr (wire::PlainStructure<T>) {
      const auto readAll = [&](auto&... fields) { (read(fields), ...); };
      wire::visitFields(value, readAll);
    } else {
      readElements(value);
    }
  }

 private:
  const char* take(std::size_t size) {
    if (position_ > message_.size() || size > message_.size() - position_) rejectMessage();
    position_ += size;
    return message_.data() + position_ - size;
  }

  template <class T>
  void readElements(T& elements) {
    using Element = typename T::value_type;
    const auto count = get<std::uint64_t>();
    if (count > message_.size()) rejectMessage();
    if (count == 0) return;
    if constexpr (Scalar<Element> && std::ranges::contiguous_range<T>) {
      take(-position_ % kDataAlignment);
      const auto* first = reinterpret_cast<const Element*>(take(count * sizeof(Element)));
      elements = T(first, first + count);
    } else if constexpr (View<T>) {
      auto* first = static_cast<Element*>(storage_.allocate(count * sizeof(Element), alignof(Element)));
      for (std::size_t index = 0; index < count; ++index) read(*new (first + index) Element{});
      elements = T(first, count);
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      if (count != elements.size()) rejectMessage();
      for (Element& element : elements) read(element);
    } else {
      for (std::size_t index = 0; index < count; ++index) elements.insert(elements.end(), get<Element>());
    }
  }

  std::string_view message_;
  std::pmr::memory_resource& storage_;
  std::size_t position_;
};

}  // namespace mpisim::relay

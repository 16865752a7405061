// Turns values into bytes and back, for processes of one version of mpisim on one machine.
// A structure that owns memory takes part through an overload of `members(value, visit)`.
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/refusal.hpp"

namespace mpisim::wire {

class Encoder {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  std::string bytes;

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      members(const_cast<T&>(value), *this);
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
};

// Throws Refusal if the bytes run out.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw Refusal("a message between mpisim's processes was cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::size_t takeSize() {
    std::size_t size = 0;
    get(size);
    return size;
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    } else {
      members(value, *this);
    }
  }
  void get(std::string& text) { text = take(takeSize()); }
  template <class T>
  void get(std::vector<T>& values) {
    for (std::size_t left = takeSize(); left > 0; --left) get(values.emplace_back());
  }
  template <class T>
  void get(std::optional<T>& value) {
    bool present = false;
    get(present);
    if (present) get(value.emplace());
  }

  std::string_view rest_;
};

template <class T>
std::string encode(const T& value) {
  Encoder encoder;
  encoder(value);
  return std::move(encoder.bytes);
}

template <class T>
T decode(std::string_view bytes) {
  T value;
  Decoder decoder(bytes);
  decoder(value);
  return value;
}

}  // namespace mpisim::wire

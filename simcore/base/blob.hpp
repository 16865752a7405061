#pragma once

#include <cstring>
#include <new>

#include "simcore/base/fingerprint.hpp"
#include "simcore/base/shared.hpp"

namespace mpisim {

// Shared bytes that never change once they have been filled.
class alignas(16) Blob {
 public:
  static Ref<Blob> uninitialised(std::size_t size) {
    return {new (::operator new(sizeof(Blob) + size)) Blob(size)};
  }
  static Ref<Blob> copyOf(Bytes bytes, Bytes more = {}) {
    Ref<Blob> blob = uninitialised(bytes.size() + more.size());
    if (!bytes.empty()) std::memcpy(blob->storage(), bytes.data(), bytes.size());
    if (!more.empty()) std::memcpy(blob->storage() + bytes.size(), more.data(), more.size());
    return blob;
  }

  std::byte* storage() { return reinterpret_cast<std::byte*>(this + 1); }
  Bytes bytes() const { return {reinterpret_cast<const std::byte*>(this + 1), size_}; }
  std::size_t size() const { return size_; }

  const Fingerprint& fingerprint() const {
    if (!hashed_) fingerprint_ = Fingerprint::of(bytes());
    hashed_ = true;
    return fingerprint_;
  }

 private:
  explicit Blob(std::size_t size) : size_(size) {}

  friend void intrusive_ptr_add_ref(Blob* blob) { ++blob->references_; }
  friend void intrusive_ptr_release(Blob* blob) {
    if (--blob->references_ == 0) ::operator delete(blob);
  }

  std::size_t size_;
  std::uint32_t references_ = 0;
  mutable bool hashed_ = false;
  mutable Fingerprint fingerprint_;
};

inline Bytes bytesOf(const Ref<Blob>& blob) { return blob ? blob->bytes() : Bytes{}; }

}  // namespace mpisim

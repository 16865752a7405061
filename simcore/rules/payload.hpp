#pragma once

#include <array>

#include "simcore/base/blob.hpp"
#include "simcore/base/copy_bytes.hpp"

namespace mpisim {

// A message's data: in place if it is short, and else in a shared blob or still in the sender's memory.
class Payload {
 public:
  static constexpr std::size_t kMostInPlace = 16;
  using InPlace = std::array<std::byte, kMostInPlace>;

  // The payload must be empty. Lent data stays readable until keep() or clear().
  void assign(Bytes data, bool lent = false) {
    size_ = data.size();
    if (isInPlace()) return copyBytes(data, inPlace_.data());
    elsewhere_ = data.data();
    if (!lent) keep();
  }
  void keep() {
    if (isLent()) share(Blob::copyOf(bytes()));
  }
  // If this was lent the very bytes at `origin` that `kept` has copied, it takes that copy too.
  void keepLike(const Payload& kept, const std::byte* origin) {
    if (isLent() && elsewhere_ == origin && size_ == kept.size_) share(kept.blob_);
  }
  // The blob is too long to be in place.
  void share(Ref<Blob> blob) {
    size_ = blob->size();
    elsewhere_ = blob->storage();
    blob_ = std::move(blob);
  }
  void clear() {
    size_ = 0;
    blob_.reset();
  }

  std::size_t size() const { return size_; }
  bool isInPlace() const { return size_ <= kMostInPlace; }
  bool isLent() const { return !isInPlace() && !blob_; }
  Bytes bytes() const { return {isInPlace() ? inPlace_.data() : elsewhere_, size_}; }
  const InPlace& inPlace() const { return inPlace_; }
  const Ref<Blob>& blob() const { return blob_; }

 private:
  union {
    InPlace inPlace_{};
    const std::byte* elsewhere_;
  };
  std::size_t size_ = 0;
  Ref<Blob> blob_;
};

}  // namespace mpisim

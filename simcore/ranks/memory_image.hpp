// Copies of memory that share their unchanged parts with earlier copies.
#pragma once

#include <vector>

#include "simcore/base/blob.hpp"
#include "simcore/ranks/address_space.hpp"

namespace mpisim {

// Equal bytes give equal fingerprints, whatever was shared.
class Image : public Shared<Image> {
 public:
  // The end that stays put when the memory changes its size.
  enum class Anchor : std::uint8_t { Start, End };

  // Returns `previous` itself if nothing has changed.
  static Ref<Image> capture(Bytes memory, Image* previous, Anchor anchor = Anchor::Start);
  // `present`, if known, is what the memory holds now.
  void restore(std::byte* memory, const Image* present = nullptr) const;

  std::size_t size() const { return size_; }
  bool allZero() const;
  const Fingerprint& fingerprint() const { return fingerprint_; }

 private:
  Image(std::size_t size, Anchor anchor) : size_(size), anchor_(anchor) {}

  std::size_t size_;
  Anchor anchor_;
  Fingerprint fingerprint_;
  std::vector<Ref<Blob>> pieces_;  // null for zeros
};

bool allZero(Bytes memory);

// An image for each chunk of a ChunkedMemory; null for zeros.
using ChunkImages = std::vector<Ref<Image>>;
void addChunks(Fingerprint& fingerprint, const ChunkImages& chunks);

// Large memory, of which only the chunks that may have been written are read again.
class ChunkedMemory {
 public:
  static constexpr std::size_t kChunkSize = 256 * kKiB;

  enum class Tracking : std::uint8_t {
    None,
    Told,     // the owner calls touch() before each write
    Guarded,  // chunks are protected until they are used, and the owner calls repair() after a fault
  };

  ChunkedMemory(Address begin, Tracking tracking) : range_{begin, begin}, tracking_(tracking) {}

  Range range() const { return range_; }
  // Takes in more memory, which must be mapped and zero.
  void growTo(Address end);
  void touch(Range written);
  // False if the fault was not this memory's doing.
  bool repair(Address address);
  // Guarded chunks that are filled whole take no memory until they are used.
  void fill(Range range, std::uint8_t byte);
  std::size_t touchedBytes() const;

  void capture(Address end, ChunkImages& chunks);
  // Zeroes what lies beyond the chunks.
  void restore(const ChunkImages& chunks);

 private:
  enum class State : std::uint8_t {
    Absent,     // inaccessible, with zeros in place of its image
    Unchanged,  // holds its image
    Touched,
  };
  struct Chunk {
    Ref<Image> image;  // the latest that was captured or restored
    State state = State::Touched;
  };

  Range rangeOf(std::size_t index) const;
  void setState(std::size_t index, State state);
  void touch(std::size_t index);
  void restore(std::size_t index, const Ref<Image>& image);

  Range range_;
  Tracking tracking_;
  std::vector<Chunk> chunks_;
};

}  // namespace mpisim

#include "simcore/ranks/memory_image.hpp"

#include <algorithm>

namespace mpisim {
namespace {

constexpr std::size_t kPieceSize = 2 * kKiB - sizeof(Blob);

// As offsets into memory of `size` bytes.
Range pieceAt(std::size_t index, std::size_t size, Image::Anchor anchor) {
  const std::size_t near = index * kPieceSize;
  const std::size_t far = std::min(near + kPieceSize, size);
  return anchor == Image::Anchor::Start ? Range{near, far} : Range{size - far, size - near};
}

bool holds(const Ref<Blob>& piece, Bytes memory) {
  if (!piece) return allZero(memory);
  return piece->size() == memory.size() && std::memcmp(piece->storage(), memory.data(), memory.size()) == 0;
}

}  // namespace

bool allZero(Bytes memory) {
  return memory.empty() ||
         (memory[0] == std::byte{} && std::memcmp(memory.data(), memory.data() + 1, memory.size() - 1) == 0);
}

Ref<Image> Image::capture(Bytes memory, Image* previous, Anchor anchor) {
  const std::size_t count = (memory.size() + kPieceSize - 1) / kPieceSize;
  const std::size_t lent = previous ? std::min(previous->pieces_.size(), count) : 0;
  const auto bytesAt = [&](std::size_t index) {
    const Range piece = pieceAt(index, memory.size(), anchor);
    return memory.subspan(piece.begin, piece.size());
  };

  std::size_t firstChange = 0;
  while (firstChange < lent && holds(previous->pieces_[firstChange], bytesAt(firstChange))) ++firstChange;
  if (previous && firstChange == count && previous->size_ == memory.size()) return previous;

  Ref<Image> image = new Image(memory.size(), anchor);
  image->pieces_.reserve(count);
  image->fingerprint_.add(memory.size());
  for (std::size_t index = 0; index < count; ++index) {
    const Bytes bytes = bytesAt(index);
    Ref<Blob> piece;
    if (index < firstChange ||
        (index > firstChange && index < lent && holds(previous->pieces_[index], bytes))) {
      piece = previous->pieces_[index];
    } else if (!mpisim::allZero(bytes)) {
      piece = Blob::copyOf(bytes);
    }
    if (piece) image->fingerprint_.add(index).add(piece->fingerprint());
    image->pieces_.push_back(std::move(piece));
  }
  return image;
}

void Image::restore(std::byte* memory, const Image* present) const {
  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    if (present && present->size_ == size_ && present->pieces_[index] == pieces_[index]) continue;
    const Range piece = pieceAt(index, size_, anchor_);
    if (pieces_[index]) {
      std::memcpy(memory + piece.begin, pieces_[index]->storage(), piece.size());
    } else if (!mpisim::allZero({memory + piece.begin, piece.size()})) {  // writing would commit the page
      std::memset(memory + piece.begin, 0, piece.size());
    }
  }
}

bool Image::allZero() const {
  return std::none_of(pieces_.begin(), pieces_.end(), [](const Ref<Blob>& piece) { return bool(piece); });
}

void addChunks(Fingerprint& fingerprint, const ChunkImages& chunks) {
  fingerprint.add(chunks.size());
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    if (chunks[index]) fingerprint.add(index).add(chunks[index]->fingerprint());
  }
}

void ChunkedMemory::growTo(Address end) {
  if (tracking_ == Tracking::Guarded) pages::protect({range_.end, end}, pages::Access::Read);
  range_.end = end;
  chunks_.resize((range_.size() + kChunkSize - 1) / kChunkSize, {.touched = tracking_ == Tracking::None});
}

Range ChunkedMemory::rangeOf(std::size_t index) const {
  const Address begin = range_.begin + index * kChunkSize;
  return {begin, std::min(begin + kChunkSize, range_.end)};
}

void ChunkedMemory::setTouched(std::size_t index, bool touched) {
  if (tracking_ == Tracking::None || chunks_[index].touched == touched) return;
  chunks_[index].touched = touched;
  if (tracking_ == Tracking::Guarded) {
    pages::protect(rangeOf(index), touched ? pages::Access::ReadWrite : pages::Access::Read);
  }
}

bool ChunkedMemory::touch(Range written) {
  bool news = false;
  const std::size_t last = (written.end - 1 - range_.begin) / kChunkSize;
  for (std::size_t index = (written.begin - range_.begin) / kChunkSize; index <= last; ++index) {
    news |= !chunks_[index].touched;
    setTouched(index, true);
  }
  return news;
}

void ChunkedMemory::zero(Range unwanted) {
  while (unwanted.begin < unwanted.end) {
    const std::size_t index = (unwanted.begin - range_.begin) / kChunkSize;
    const Range part{unwanted.begin, std::min(unwanted.end, rangeOf(index).end)};
    if (part.size() == rangeOf(index).size()) {
      restore(index, nullptr);
    } else if (!allZero(part.bytes())) {
      setTouched(index, true);
      std::memset(part.data(), 0, part.size());
    }
    unwanted.begin = part.end;
  }
}

std::size_t ChunkedMemory::touchedBytes() const {
  const auto count = std::count_if(chunks_.begin(), chunks_.end(), [](const Chunk& c) { return c.touched; });
  return std::min(count * kChunkSize, range_.size());
}

void ChunkedMemory::capture(Address end, ChunkImages& chunks) {
  for (std::size_t index = 0; range_.begin + index * kChunkSize < end; ++index) {
    Chunk& chunk = chunks_[index];
    if (chunk.touched) {
      Ref<Image> image = Image::capture(rangeOf(index).bytes(), chunk.image.get());
      if (image->allZero()) image = nullptr;
      // A chunk that changes at every step is cheaper to compare than to guard.
      if (tracking_ == Tracking::Told || image == chunk.image) setTouched(index, false);
      chunk.image = std::move(image);
    }
    chunks.push_back(chunk.image);
  }
}

void ChunkedMemory::restore(std::size_t index, const Ref<Image>& image) {
  Chunk& chunk = chunks_[index];
  const bool known = !chunk.touched;
  if (known && chunk.image == image) return;
  if (image) {
    setTouched(index, true);
    image->restore(rangeOf(index).data(), known ? chunk.image.get() : nullptr);
  } else {
    pages::discard(rangeOf(index));
  }
  chunk.image = image;
  if (tracking_ == Tracking::Told || !image) setTouched(index, false);
}

void ChunkedMemory::restore(const ChunkImages& chunks) {
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    restore(index, index < chunks.size() ? chunks[index] : nullptr);
  }
}

}  // namespace mpisim

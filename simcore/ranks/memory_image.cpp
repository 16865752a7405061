#include "simcore/ranks/memory_image.hpp"

#include <algorithm>
#include <map>

#include "simcore/base/engine_scope.hpp"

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

// Null for zeros.
Ref<Image> chunkFullOf(std::uint8_t byte) {
  static auto* const images = new std::map<std::uint8_t, Ref<Image>>{{0, nullptr}};
  const auto [entry, isNew] = images->try_emplace(byte);
  if (isNew) entry->second = Image::capture(std::vector(ChunkedMemory::kChunkSize, std::byte{byte}), nullptr);
  return entry->second;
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
    } else if (index > 0 && image->pieces_.back() && holds(image->pieces_.back(), bytes)) {
      piece = image->pieces_.back();  // as in memory that is still unset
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
  Fingerprint last;
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    const Fingerprint next = chunks[index] ? chunks[index]->fingerprint() : Fingerprint{};
    if (next != last) fingerprint.add(index).add(last = next);
  }
}

void ChunkedMemory::growTo(Address end) {
  State state = tracking_ == Tracking::None ? State::Touched : State::Unchanged;
  if (tracking_ == Tracking::Guarded) {
    pages::protect({range_.end, end}, pages::Access::None);
    state = State::Absent;
  }
  range_.end = end;
  chunks_.resize((range_.size() + kChunkSize - 1) / kChunkSize, {.state = state});
}

Range ChunkedMemory::rangeOf(std::size_t index) const {
  const Address begin = range_.begin + index * kChunkSize;
  return {begin, std::min(begin + kChunkSize, range_.end)};
}

void ChunkedMemory::setState(std::size_t index, State state) {
  using pages::Access;
  if (tracking_ == Tracking::None || std::exchange(chunks_[index].state, state) == state) return;
  constexpr std::array kAccess{Access::None, Access::Read, Access::ReadWrite};
  if (tracking_ == Tracking::Guarded) pages::protect(rangeOf(index), kAccess[static_cast<int>(state)]);
}

void ChunkedMemory::touch(std::size_t index) {
  const Chunk& chunk = chunks_[index];
  const bool absent = chunk.state == State::Absent;
  setState(index, State::Touched);
  if (absent && chunk.image) chunk.image->restore(rangeOf(index).data());
}

void ChunkedMemory::touch(Range written) {
  const std::size_t last = (written.end - 1 - range_.begin) / kChunkSize;
  for (std::size_t index = (written.begin - range_.begin) / kChunkSize; index <= last; ++index) touch(index);
}

bool ChunkedMemory::repair(Address address) {
  const std::size_t index = (address - range_.begin) / kChunkSize;
  if (!range_.contains(address) || chunks_[index].state == State::Touched) return false;
  if (chunks_[index].state == State::Absent && !chunks_[index].image) {
    setState(index, State::Unchanged);  // zeros are often only read
  } else {
    touch(index);
  }
  return true;
}

void ChunkedMemory::fill(Range range, std::uint8_t byte) {
  // Without faults it cannot wait, so the far end of a huge block stays zero.
  constexpr std::size_t kMostFilledAtOnce = 256 * kMiB;
  if (tracking_ != Tracking::Guarded && byte != 0)
    range.end = std::min(range.end, range.begin + kMostFilledAtOnce);
  while (range.begin < range.end) {
    const std::size_t index = (range.begin - range_.begin) / kChunkSize;
    const Range part{range.begin, std::min(range.end, rangeOf(index).end)};
    const Chunk& chunk = chunks_[index];
    if (part.size() == kChunkSize) {
      const EngineScope scope;
      restore(index, chunkFullOf(byte));
    } else if (byte != 0 || (chunk.state == State::Absent ? bool(chunk.image) : !allZero(part.bytes()))) {
      touch(index);
      std::memset(part.data(), byte, part.size());
    }
    range.begin = part.end;
  }
}

std::size_t ChunkedMemory::touchedBytes() const {
  return std::min(std::ranges::count(chunks_, State::Touched, &Chunk::state) * kChunkSize, range_.size());
}

void ChunkedMemory::capture(Address end, ChunkImages& chunks) {
  for (std::size_t index = 0; range_.begin + index * kChunkSize < end; ++index) {
    Chunk& chunk = chunks_[index];
    if (chunk.state == State::Touched) {
      Ref<Image> image = Image::capture(rangeOf(index).bytes(), chunk.image.get());
      if (image->allZero()) image = nullptr;
      // A chunk that changes at every step is cheaper to compare than to guard.
      if (tracking_ == Tracking::Told || image == chunk.image) setState(index, State::Unchanged);
      chunk.image = std::move(image);
    }
    chunks.push_back(chunk.image);
  }
}

void ChunkedMemory::restore(std::size_t index, const Ref<Image>& image) {
  Chunk& chunk = chunks_[index];
  const bool known = chunk.state != State::Touched;
  if (known && chunk.image == image) return;
  if (chunk.state != State::Absent && image) {
    setState(index, State::Touched);
    image->restore(rangeOf(index).data(), known ? chunk.image.get() : nullptr);
    if (tracking_ == Tracking::Told) setState(index, State::Unchanged);
  } else if (chunk.state != State::Absent) {
    pages::discard(rangeOf(index));
    setState(index, State::Unchanged);
  }
  chunk.image = image;
}

void ChunkedMemory::restore(const ChunkImages& chunks) {
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    restore(index, index < chunks.size() ? chunks[index] : nullptr);
  }
}

}  // namespace mpisim

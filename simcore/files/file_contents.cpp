#include "simcore/files/file_contents.hpp"

#include <fcntl.h>

#include <algorithm>

#include "simcore/files/file_request.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kPageSize = 16384 - sizeof(Blob);

// Calls visit(page index, offset in the page, offset in the range, length) for each page of a range.
template <class Visit>
void forEachPage(std::size_t offset, std::size_t size, Visit visit) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t within = (offset + done) % kPageSize;
    const std::size_t length = std::min(kPageSize - within, size - done);
    visit((offset + done) / kPageSize, within, done, length);
    done += length;
  }
}

}  // namespace

std::int64_t readRealFile(const std::string& path, std::size_t offset, std::span<std::byte> into) {
  const std::int64_t file =
      applyToRealFiles({.action = FileAction::Open, .flags = O_RDONLY, .path = path}, {});
  if (file < 0) return file;
  const std::int64_t result = applyToRealFiles(
      {.action = FileAction::Read, .file = file, .offset = static_cast<std::int64_t>(offset)}, into);
  applyToRealFiles({.action = FileAction::Close, .file = file}, {});
  return result;
}

std::size_t FileContents::read(std::size_t offset, std::span<std::byte> into) const {
  const std::size_t size = offset < size_ ? std::min(into.size(), size_ - offset) : 0;
  std::fill_n(into.data(), size, std::byte{});
  if (offset < realSize_) readRealFile(realPath_, offset, into.first(std::min(size, realSize_ - offset)));
  forEachPage(offset, size, [&](std::size_t index, std::size_t within, std::size_t done, std::size_t length) {
    const auto page = pages_.find(index);
    if (page != pages_.end()) std::memcpy(&into[done], page->second->storage() + within, length);
  });
  return size;
}

void FileContents::write(std::size_t offset, Bytes data) {
  forEachPage(offset, data.size(),
              [&](std::size_t index, std::size_t within, std::size_t done, std::size_t length) {
                Ref<Blob> page = Blob::uninitialised(kPageSize);
                const std::size_t kept =
                    length < kPageSize ? read(index * kPageSize, {page->storage(), kPageSize}) : kPageSize;
                std::memset(page->storage() + kept, 0, kPageSize - kept);
                std::memcpy(page->storage() + within, &data[done], length);
                setPage(index, std::move(page));
              });
  if (!data.empty()) size_ = std::max(size_, offset + data.size());
}

void FileContents::truncate(std::size_t size) {
  while (!pages_.empty() && pages_.rbegin()->first * kPageSize >= size)
    setPage(pages_.rbegin()->first, nullptr);
  if (const auto last = pages_.find(size / kPageSize); last != pages_.end()) {
    Ref<Blob> page = Blob::copyOf(last->second->bytes());
    std::memset(page->storage() + size % kPageSize, 0, kPageSize - size % kPageSize);
    setPage(last->first, std::move(page));
  }
  realSize_ = std::min(realSize_, size);
  size_ = size;
}

void FileContents::setPage(std::size_t index, Ref<Blob> page) {
  const auto toggle = [&](const Ref<Blob>& each) {
    if (!each) return;
    const Fingerprint term = Fingerprint(each->fingerprint()).add(index).add(0);
    pagesSum_ = {pagesSum_.low ^ term.low, pagesSum_.high ^ term.high};
  };
  Ref<Blob>& slot = pages_[index];
  toggle(slot);
  toggle(page);
  slot = std::move(page);
  if (!slot) pages_.erase(index);
}

}  // namespace mpisim

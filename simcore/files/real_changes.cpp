#include "simcore/files/real_changes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/files.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostChangedFiles = 1000;
constexpr std::size_t kMostNotedChanges = 100'000;
constexpr std::size_t kMostBytesKept = 16 << 20;

// What is read from it is gone.
bool isPipeOrDevice(std::string_view path) {
  struct stat status {};
  return stat(std::string(path).c_str(), &status) == 0 && !S_ISREG(status.st_mode) &&
         !S_ISDIR(status.st_mode);
}

}  // namespace

std::optional<FileChange> FileChange::madeBy(const FileRequest& request) {
  const auto offset = static_cast<std::uint64_t>(request.offset);
  // Other jobs may be appending to the same file.
  const bool appends = (request.flags & O_APPEND) != 0;
  switch (request.action) {
    case FileAction::Open:
      if (isPipeOrDevice(request.path) || (appends && (request.flags & O_CREAT) != 0)) return FileChange{};
      if ((request.flags & O_TRUNC) != 0) return FileChange{Kind::Truncate, request.path};
      if ((request.flags & O_CREAT) != 0) return FileChange{Kind::Create, request.path};
      return std::nullopt;
    case FileAction::Write:
      if (appends || !request.stretches.empty()) return FileChange{};
      return FileChange{Kind::Write, request.path, offset, offset + request.data.size()};
    case FileAction::Truncate:
      return FileChange{Kind::Truncate, request.path, 0, offset};
    case FileAction::MakeFolder:
      return FileChange{Kind::MakeFolder, request.path};
    case FileAction::Remove:
    case FileAction::Rename:
      return FileChange{};
    default:
      return std::nullopt;
  }
}

RealChanges::Changed* RealChanges::firstChangeOf(const FileChange& change, const struct stat* status) {
  Changed changed{std::string(change.path), change.kind == FileChange::Kind::MakeFolder};
  if (changed_.size() == kMostChangedFiles) return nullptr;
  if (status != nullptr) {
    bytesKept_ += status->st_size;
    if (!S_ISREG(status->st_mode) || bytesKept_ > kMostBytesKept ||
        access(changed.path.c_str(), R_OK | W_OK) != 0)
      return nullptr;
    changed.original = {readStart(changed.path, status->st_size), status->st_mtim};
  }
  positions_[changed.path] = changed_.size();
  return &changed_.emplace_back(std::move(changed));
}

bool RealChanges::record(const FileChange& change) {
  using enum FileChange::Kind;
  if (!keepsOriginals_ || change.kind == Lasting || ++notes_ > kMostNotedChanges) return false;
  const auto known = positions_.find(change.path);
  Changed* changed = known != positions_.end() ? &changed_[known->second] : nullptr;
  if (changed == nullptr) {
    struct stat status {};
    const bool exists = lstat(std::string(change.path).c_str(), &status) == 0;
    if (exists && !S_ISLNK(status.st_mode) && (change.kind == Create || change.kind == MakeFolder))
      return true;
    changed = firstChangeOf(change, exists ? &status : nullptr);
    if (changed == nullptr) return false;
  }
  if (change.kind == Truncate) changed->ownBytes = std::min(changed->ownBytes, change.end);
  if (change.kind != Write) return true;
  return change.begin <= std::exchange(changed->ownBytes, std::max(changed->ownBytes, change.end));
}

bool RealChanges::note(const FileChange& change) {
  areLasting_ = areLasting_ || !record(change);
  return !areLasting_;
}

bool RealChanges::canBeUndone() {
  const auto holdsOnlyOwnBytes = [](const Changed& changed) {
    struct stat status {};
    if (lstat(changed.path.c_str(), &status) != 0) return !changed.original;
    return changed.isFolder || static_cast<std::uint64_t>(status.st_size) == changed.ownBytes;
  };
  areLasting_ = areLasting_ || !std::ranges::all_of(changed_, holdsOnlyOwnBytes);
  return !areLasting_;
}

void RealChanges::undo() {
  for (; !changed_.empty(); changed_.pop_back()) {
    const Changed& changed = changed_.back();
    if (!changed.original) {
      unlinkat(AT_FDCWD, changed.path.c_str(), changed.isFolder ? AT_REMOVEDIR : 0);
      continue;
    }
    writeFile(changed.path, changed.original->content);
    const std::array times{timespec{.tv_nsec = UTIME_OMIT}, changed.original->modified};
    utimensat(AT_FDCWD, changed.path.c_str(), times.data(), 0);
  }
  positions_.clear();
}

RealChanges& realChanges() {
  static auto& changes = *new RealChanges;
  return changes;
}

}  // namespace mpisim

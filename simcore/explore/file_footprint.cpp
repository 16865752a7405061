#include "simcore/explore/file_footprint.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "simcore/protocol/file_accesses.hpp"
#include "simcore/rules/access_log.hpp"

namespace mpisim {
namespace {

// A file's resource has its bytes, then the same again for whether the file reaches that far, and then one
// byte for where appends go.
constexpr std::uint64_t kReach = std::uint64_t{1} << 60U;
constexpr std::uint64_t kEndOfFile = 2 * kReach;

// Writes of this class commute with each other: making sure that a file exists, adding or removing different
// names, and making a file reach further.
constexpr std::uint64_t kCommuting = 1;

class FootprintBuilder {
 public:
  FootprintBuilder(const FileOverlay& files, FileFootprint& footprint)
      : files_(files), footprint_(footprint) {}

  void add(const FileRequest& request, std::size_t replySize) {
    switch (request.action) {
      case FileAction::Open:
        return open(files_.resolve(request.path, true), request.flags);
      case FileAction::Close:
        return;
      case FileAction::Read:
        return transfer(request, replySize, {});
      case FileAction::Write:
        return transfer(request, request.data.size(), std::as_bytes(std::span(request.data)));
      case FileAction::Truncate:
        return truncate(request.file);
      case FileAction::StatusOfFile:
        return readSize(request.file);
      case FileAction::StatusOfPath: {
        const FileId id = lookUp(files_.resolve(request.path, (request.flags & AT_SYMLINK_NOFOLLOW) == 0));
        return id > 0 && (request.flags & kWithoutSize) == 0 ? readSize(id) : void();
      }
      case FileAction::Remove:
        return remove(files_.resolve(request.path, false));
      case FileAction::Rename:
        return rename({files_.resolve(request.path, false), files_.resolve(request.data, false)});
      case FileAction::MakeFolder:
        return create(files_.resolve(request.path, false));
      case FileAction::List:
        return list(files_.resolve(request.path, true));
    }
  }

 private:
  static std::uint64_t nameOf(const std::string& path) {
    return Fingerprint::of(std::as_bytes(std::span(path))).low;
  }
  static std::uint64_t listOf(const std::string& folder) { return ~nameOf(folder); }

  void read(std::uint64_t resource, std::uint64_t begin = 0, std::uint64_t end = 1) {
    footprint_.accesses.push_back({.resource = resource, .begin = begin, .end = end});
  }
  void write(std::uint64_t resource, std::uint64_t atomicClass, std::uint64_t begin = 0,
             std::uint64_t end = 1) {
    footprint_.accesses.push_back(
        {.resource = resource, .begin = begin, .end = end, .atomicClass = atomicClass, .writes = 1});
    footprint_.changesFiles = true;
  }

  // Returns whether the folder that would hold the path is there.
  bool lookUpFolders(const std::string& path) {
    for (std::string folder = parentOf(path); folder != "/"; folder = parentOf(folder)) read(nameOf(folder));
    const bool found = files_.find(parentOf(path)) > 0;
    footprint_.identity.add(found);
    return found;
  }
  FileId lookUp(const std::string& path) {
    const FileId id = lookUpFolders(path) ? files_.find(path) : -1;
    read(nameOf(path));
    footprint_.identity.add(id > 0);
    return id;
  }
  void changeName(const std::string& path, std::uint64_t atomicClass = 0) {
    write(nameOf(path), atomicClass);
    write(listOf(parentOf(path)), kCommuting);
  }

  void create(const std::string& path) {
    if (lookUp(path) < 0 && files_.find(parentOf(path)) > 0) changeName(path);
  }
  void remove(const std::string& path) {
    if (lookUp(path) < 0) return;
    read(listOf(path));
    changeName(path);
  }
  void rename(const std::array<std::string, 2>& paths) {
    for (const std::string& path : paths) {
      list(path);
      changeName(path);
    }
  }
  void list(const std::string& folder) {
    lookUp(folder);
    read(listOf(folder));
  }

  void open(const std::string& path, int flags) {
    if ((flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) return create(path);
    FileId id = -1;
    if ((flags & O_CREAT) == 0) {
      id = lookUp(path);
    } else if (lookUpFolders(path)) {
      // Even if the file is there, since another order may have left it to this rank to make it.
      changeName(path, kCommuting);
      id = files_.find(path);
      footprint_.changesFiles = id < 0;
      if (id < 0) id = files_.idOfNew(path);
    }
    if (id > 0 && (flags & O_TRUNC) != 0) truncate(id);
  }

  void truncate(FileId id) { write(id, 0, 0, kEndOfFile + 1); }
  void readSize(FileId id) {
    read(id, kReach + std::max<std::uint64_t>(files_.sizeOf(id), 1) - 1, kEndOfFile);
  }

  // `written` is empty for a read.
  void transfer(const FileRequest& request, std::uint64_t length, Bytes written) {
    if (length == 0) return;
    const FileId id = request.file;
    const std::uint64_t size = files_.sizeOf(id);
    const bool appends = (request.flags & O_APPEND) != 0;
    const FileStretch whole{std::min<std::uint64_t>(appends ? size : request.offset, kReach - length),
                            length};
    const std::span<const FileStretch> stretches =
        request.stretches.empty() ? std::span(&whole, 1) : request.stretches;
    addFileAccesses({.resource = static_cast<std::uint64_t>(id)}, stretches, written, footprint_.accesses);
    const std::uint64_t end = std::ranges::max(footprint_.accesses, {}, &ResourceAccess::end).end;
    if (written.empty()) {
      // If it falls short, any write that reaches further would have made it longer.
      const std::uint64_t last = std::clamp(size, stretches.front().offset + 1, end) - 1;
      return read(id, kReach + last, size < end ? kEndOfFile : kReach + end);
    }
    write(id, kCommuting, kReach + std::min(size, end - 1), kReach + end);
    write(id, appends ? 0 : kCommuting, kEndOfFile, kEndOfFile + 1);
  }

  const FileOverlay& files_;
  FileFootprint& footprint_;
};

}  // namespace

FileFootprint::FileFootprint(const FileOverlay& files, const FileRequest& request, std::size_t replySize) {
  identity = Fingerprint::of(std::as_bytes(std::span(request.path)));
  identity.add(static_cast<std::uint64_t>(request.action)).add(request.file).add(request.offset);
  FootprintBuilder(files, *this).add(request, replySize);
}

bool FileFootprint::conflictsWith(const FileFootprint& other) const {
  return std::ranges::any_of(accesses, [&](const ResourceAccess& a) {
    return std::ranges::any_of(other.accesses,
                               [&](const ResourceAccess& b) { return AccessLog::conflict(a, b); });
  });
}

}  // namespace mpisim

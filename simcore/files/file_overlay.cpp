#include "simcore/files/file_overlay.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <unordered_map>

#include "simcore/files/file_contents.hpp"

namespace mpisim {
namespace {

constexpr FileId kRemoved = 0;
constexpr std::int64_t kLargestFile = std::int64_t{1} << 50;

Fingerprint printOf(const std::string& text) { return Fingerprint::of(std::as_bytes(std::span(text))); }
FileId idFrom(const Fingerprint& print) { return static_cast<FileId>(print.low >> 2 | 1); }

// The real files that any schedule has looked up. They never change, so all overlays can share this.
std::map<FileId, std::string>& realPaths() {
  static std::map<FileId, std::string> paths;
  return paths;
}

std::string childOf(const std::string& folder, std::string_view name) {
  return (folder == "/" ? "" : folder) + '/' + std::string(name);
}

// All that is asked of a real path, which is asked only once.
struct RealEntry {
  explicit RealEntry(const std::string& path)
      : error(lstat(path.c_str(), &status) == 0 ? 0 : errno), target(path) {
    std::array<char, PATH_MAX> resolved{};
    if ((path == "." || S_ISLNK(status.st_mode)) && realpath(path.c_str(), resolved.data()))
      target = resolved.data();
  }

  struct stat status {};
  int error;
  std::string target;  // itself, unless it is a symbolic link
};

const RealEntry& realEntry(const std::string& path) {
  static std::unordered_map<std::string, RealEntry> entries;
  return entries.try_emplace(path, path).first->second;
}

bool changesFiles(const FileRequest& request) {
  if (request.action == FileAction::Open) return (request.flags & (O_CREAT | O_TRUNC)) != 0;
  return request.action == FileAction::Write || request.action == FileAction::Truncate ||
         request.action == FileAction::Remove || request.action == FileAction::Rename ||
         request.action == FileAction::MakeFolder;
}

}  // namespace

std::string parentOf(const std::string& path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

class FileOverlay::Changes {
 public:
  std::int64_t apply(const FileRequest& request, std::span<std::byte> reply) {
    if (!request.stretches.empty())
      return applyByStretches(request, reply,
                              [this](const auto& each, auto into) { return apply(each, into); });
    switch (request.action) {
      case FileAction::Open:
        return open(resolve(request.path, true), request.flags);
      case FileAction::Close:
        return 0;
      case FileAction::Read:
        return read(request.file, request.offset, reply);
      case FileAction::Write:
        return write(request);
      case FileAction::Truncate:
        if (request.offset < 0 || request.offset > kLargestFile) return -EINVAL;
        contentsToChange(request.file).truncate(request.offset);
        return 0;
      case FileAction::StatusOfFile:
        return status(request.file, 0, reply);
      case FileAction::StatusOfPath:
        return status(find(resolve(request.path, !(request.flags & AT_SYMLINK_NOFOLLOW))), request.flags,
                      reply);
      case FileAction::Remove:
        return remove(resolve(request.path, false), request.flags & AT_REMOVEDIR);
      case FileAction::Rename:
        return rename(resolve(request.path, false), resolve(request.data, false));
      case FileAction::MakeFolder:
        return std::min<std::int64_t>(create(resolve(request.path, false), nullptr), 0);
      case FileAction::List:
        return listFolder(resolve(request.path, true), reply);
    }
    return -EINVAL;
  }

  Fingerprint fingerprint() const {
    Fingerprint print;
    for (const auto& [path, id] : names_) print.add(printOf(path)).add(id);
    for (const auto& [id, contents] : files_)
      print.add(id).add(contents ? contents->fingerprint() : Fingerprint{});
    return print;
  }

  std::string resolve(std::string_view path, bool followLast) const {
    static const std::string start = realEntry(".").target == "." ? "/" : realEntry(".").target;
    std::string resolved = path.starts_with('/') ? "/" : start;
    while (!path.empty()) {
      const std::string_view name = path.substr(0, path.find('/'));
      path.remove_prefix(std::min(name.size() + 1, path.size()));
      if (name == "..") {
        resolved = parentOf(resolved);
      } else if (!name.empty() && name != ".") {
        resolved = childOf(resolved, name);
        if ((followLast || !path.empty()) && isReal(resolved)) resolved = realEntry(resolved).target;
      }
    }
    return resolved;
  }

  FileId find(const std::string& path) const {
    if (const auto name = names_.find(path); name != names_.end()) {
      return name->second == kRemoved ? -ENOENT : name->second;
    }
    if (!isReal(path)) return -ENOENT;
    if (const int error = realEntry(path).error) return -error;
    return realPaths().emplace(idFrom(printOf(path)), path).first->first;
  }

  struct stat statusOf(FileId id) const {
    struct stat status {};
    const auto changed = files_.find(id);
    if (const auto real = realPaths().find(id); real != realPaths().end()) {
      status = realEntry(real->second).status;
    } else {
      status.st_ino = id;
      status.st_nlink = 1;
      status.st_uid = getuid();
      status.st_gid = getgid();
      status.st_mode = changed->second ? S_IFREG | 0644 : S_IFDIR | 0755;
    }
    if (changed != files_.end() && changed->second) {
      status.st_size = static_cast<off_t>(changed->second->size());
      status.st_blocks = (status.st_size + 511) / 512;
    }
    return status;
  }

  // Earlier files of this name may still be open, or have been renamed.
  FileId idOfNew(const std::string& path) const {
    Fingerprint print = printOf(path).add(0);
    while (files_.contains(idFrom(print))) print.add(0);
    return idFrom(print);
  }

 private:
  // False if the path, or a folder on it, has been made or removed.
  bool isReal(std::string path) const {
    for (; path != "/"; path = parentOf(path)) {
      if (names_.contains(path)) return false;
    }
    return true;
  }

  bool isFolder(FileId id) const { return S_ISDIR(statusOf(id).st_mode); }

  static bool permits(FileId id, int use) {
    const auto real = realPaths().find(id);
    return real == realPaths().end() || access(real->second.c_str(), use) == 0;
  }

  std::int64_t mayChangeEntry(const std::string& path) const {
    const FileId folder = find(parentOf(path));
    if (folder < 0) return folder;
    if (!isFolder(folder)) return -ENOTDIR;
    return permits(folder, W_OK) ? 0 : -EACCES;
  }

  // A folder has no contents.
  FileId create(const std::string& path, const Ref<FileContents>& contents) {
    if (find(path) > 0) return -EEXIST;
    if (const std::int64_t error = mayChangeEntry(path)) return error;
    const FileId id = idOfNew(path);
    files_[id] = contents;
    return names_[path] = id;
  }

  FileContents& contentsToChange(FileId id) {
    if (!files_.contains(id)) files_[id] = new FileContents(realPaths().at(id), statusOf(id).st_size);
    Ref<FileContents>& contents = files_[id];
    if (contents->use_count() > 1) contents = new FileContents(*contents);
    return *contents;
  }

  FileId open(const std::string& path, int flags) {
    if ((flags & O_TMPFILE) == O_TMPFILE) return -EOPNOTSUPP;
    const FileId id = find(path);
    if (flags & O_CREAT && (id < 0 || flags & O_EXCL)) return create(path, new FileContents);
    if (id < 0) return id;
    const bool writes = (flags & O_ACCMODE) != O_RDONLY;
    if (isFolder(id)) return writes ? -EISDIR : id;
    if (flags & O_DIRECTORY) return -ENOTDIR;
    if (!S_ISREG(statusOf(id).st_mode)) return -ENODEV;
    if (!permits(id, writes ? W_OK : R_OK)) return -EACCES;
    if (writes && flags & O_TRUNC) contentsToChange(id).truncate(0);
    return id;
  }

  std::int64_t read(FileId id, std::int64_t offset, std::span<std::byte> into) const {
    const auto changed = files_.find(id);
    if (changed == files_.end()) return readRealFile(realPaths().at(id), offset, into);
    return changed->second ? static_cast<std::int64_t>(changed->second->read(offset, into)) : -EISDIR;
  }

  std::int64_t write(const FileRequest& request) {
    if (request.offset > kLargestFile) return -EFBIG;
    FileContents& contents = contentsToChange(request.file);
    contents.write(request.flags & O_APPEND ? contents.size() : request.offset,
                   std::as_bytes(std::span(request.data)));
    return static_cast<std::int64_t>(request.data.size());
  }

  std::int64_t status(FileId id, int flags, std::span<std::byte> reply) const {
    if (id < 0) return id;
    struct stat found = statusOf(id);
    found.st_atim = found.st_mtim;  // reading the real file moves this
    if (flags & kWithoutSize) found.st_size = found.st_blocks = 0;
    std::memcpy(reply.data(), &found, sizeof found);
    return 0;
  }

  Listing list(const std::string& folder) const {
    Listing listing{{".", DT_DIR}, {"..", DT_DIR}};
    if (isReal(folder)) listRealFolder(folder, listing);
    const std::string prefix = childOf(folder, "");
    for (auto entry = names_.lower_bound(prefix); entry != names_.end() && entry->first.starts_with(prefix);
         ++entry) {
      const std::string name = entry->first.substr(prefix.size());
      if (entry->second == kRemoved) {
        listing.erase(name);
      } else if (name.find('/') == std::string::npos) {
        listing[name] = IFTODT(statusOf(entry->second).st_mode);
      }
    }
    return listing;
  }

  // Another rank may have removed it since it was opened.
  std::int64_t listFolder(const std::string& path, std::span<std::byte> reply) const {
    return find(path) < 0 ? -ENOENT : encodeListing(list(path), reply);
  }

  std::int64_t remove(const std::string& path, bool folder) {
    const FileId id = find(path);
    if (id < 0) return id;
    if (isFolder(id) != folder) return folder ? -ENOTDIR : -EISDIR;
    if (folder && list(path).size() > 2) return -ENOTEMPTY;
    if (const std::int64_t error = mayChangeEntry(path)) return error;
    names_[path] = kRemoved;
    return 0;
  }

  std::int64_t rename(const std::string& from, const std::string& to) {
    const FileId id = find(from);
    if (id < 0 || from == to) return std::min<FileId>(id, 0);
    if (to.starts_with(childOf(from, ""))) return -EINVAL;
    if (const std::int64_t error = std::min(mayChangeEntry(from), mayChangeEntry(to))) return error;
    if (const std::int64_t error = find(to) > 0 ? remove(to, isFolder(id)) : 0) return error;
    move(from, to);
    return 0;
  }

  void move(const std::string& from, const std::string& to) {
    const FileId id = find(from);
    for (const auto& entry : isFolder(id) ? list(from) : Listing{}) {
      const std::string& name = entry.first;
      if (name != "." && name != "..") move(childOf(from, name), childOf(to, name));
    }
    names_[to] = id;
    names_[from] = kRemoved;
  }

  std::map<std::string, FileId> names_;
  std::map<FileId, Ref<FileContents>> files_;
};

Ref<Blob> FileOverlay::apply(Bytes request) {
  std::size_t replySize = 0;
  const FileRequest decoded = decodeFileRequest(request, replySize);
  if (!changes_) {
    changes_ = std::make_shared<Changes>();
  } else if (changes_.use_count() > 1 && changesFiles(decoded)) {
    changes_ = std::make_shared<Changes>(*changes_);
  }

  std::int64_t result = 0;
  Ref<Blob> reply = Blob::uninitialised(sizeof result + replySize);
  const std::span<std::byte> rest{reply->storage() + sizeof result, replySize};
  std::fill(rest.begin(), rest.end(), std::byte{});
  result = changes_->apply(decoded, rest);
  std::memcpy(reply->storage(), &result, sizeof result);
  const auto filled = static_cast<std::size_t>(std::max<std::int64_t>(result, 0));
  const bool shortRead = decoded.action == FileAction::Read && filled < replySize;
  return shortRead ? Blob::copyOf(reply->bytes().first(sizeof result + filled)) : reply;
}

const FileOverlay::Changes& FileOverlay::changes() const {
  static const Changes none;
  return changes_ ? *changes_ : none;
}

std::string FileOverlay::resolve(std::string_view path, bool followLast) const {
  return changes().resolve(path, followLast);
}
FileId FileOverlay::find(const std::string& path) const { return changes().find(path); }
FileId FileOverlay::idOfNew(const std::string& path) const { return changes().idOfNew(path); }
std::uint64_t FileOverlay::sizeOf(FileId id) const { return changes().statusOf(id).st_size; }

Fingerprint FileOverlay::fingerprint() const { return changes_ ? changes_->fingerprint() : Fingerprint{}; }

}  // namespace mpisim

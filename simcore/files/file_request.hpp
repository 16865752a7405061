// What a rank can ask of a file system, whether the real one or an overlay. Positions in files are the
// rank's own business, so a request that only reads changes nothing.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "simcore/base/ids.hpp"

namespace mpisim {

enum class FileAction : std::uint32_t {
  Open,          // path, flags, mode; the result names the file in later requests
  Close,         // file
  Read,          // file, offset or stretches; replies with the bytes
  Write,         // file, offset or stretches, data, and O_APPEND among the flags
  Truncate,      // file, offset
  StatusOfFile,  // file; replies with a struct stat
  StatusOfPath,  // path, and AT_SYMLINK_NOFOLLOW or kWithoutSize among the flags
  Remove,        // path, and AT_REMOVEDIR among the flags
  Rename,        // path, data for the new path
  MakeFolder,    // path, mode
  List,          // path; the result is the size of the whole reply, which is as from encodeListing
};

// As the system call is known.
const char* nameOf(FileAction action);

// The rank does not need the size, so the request does not depend on writes to the file.
constexpr int kWithoutSize = 1 << 30;

struct FileStretch {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

// Its result is as from a system call: an error is -errno. With a `file`, the path is only for reports.
struct FileRequest {
  FileAction action = FileAction::Open;
  int flags = 0;
  std::int64_t mode = 0;
  std::int64_t file = 0;
  std::int64_t offset = 0;
  std::string_view path;
  std::string_view data;
  std::span<const FileStretch> stretches;  // which are read or written as one
};

// Gives `apply` a request for each stretch, until one falls short, and returns the result of them all.
std::int64_t applyByStretches(
    const FileRequest& request, std::span<std::byte> reply,
    const std::function<std::int64_t(const FileRequest&, std::span<std::byte>)>& apply);

// For the way through port::accessFiles. A reply is the result, followed by at most `replySize` bytes.
std::string encodeFileRequest(const FileRequest& request, std::size_t replySize);
bool isWholeFileRequest(Bytes encoded);
FileRequest decodeFileRequest(Bytes encoded, std::size_t& replySize);

// The names in a folder, with their DT_ types.
using Listing = std::map<std::string, unsigned char>;
// For each name in order: its type, the name, and a zero byte. Returns the size, even if that does not fit.
std::int64_t encodeListing(const Listing& listing, std::span<std::byte> reply);

// Both must run as the engine.
std::int64_t listRealFolder(const std::string& path, Listing& listing);
std::int64_t applyToRealFiles(const FileRequest& request, std::span<std::byte> reply);

}  // namespace mpisim

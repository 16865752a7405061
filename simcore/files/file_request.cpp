#include "simcore/files/file_request.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace mpisim {
namespace {

struct Header {
  FileAction action;
  int flags;
  std::int64_t mode;
  std::int64_t file;
  std::int64_t offset;
  std::size_t replySize;
  std::size_t pathSize;
  std::size_t stretches;
};

std::int64_t orError(std::int64_t result) { return result < 0 ? -errno : result; }

}  // namespace

const char* nameOf(FileAction action) {
  constexpr std::array kNames{"open", "close",  "read",   "write", "truncate", "stat",
                              "stat", "remove", "rename", "mkdir", "readdir"};
  return kNames.at(static_cast<std::size_t>(action));
}

std::int64_t applyByStretches(
    const FileRequest& request, std::span<std::byte> reply,
    const std::function<std::int64_t(const FileRequest&, std::span<std::byte>)>& apply) {
  const bool reads = request.action == FileAction::Read;
  std::int64_t done = 0;
  for (const FileStretch& each : request.stretches) {
    // The kernel moves at most 2 GiB at a time.
    for (std::uint64_t left = each.length; left > 0;) {
      const std::int64_t moved = apply({.action = request.action,
                                        .file = request.file,
                                        .offset = static_cast<std::int64_t>(each.offset + each.length - left),
                                        .data = reads ? "" : request.data.substr(done, left)},
                                       reads ? reply.subspan(done, left) : reply);
      if (moved <= 0) return moved < 0 ? moved : done;
      done += moved;
      left -= moved;
    }
  }
  return done;
}

std::string encodeFileRequest(const FileRequest& request, std::size_t replySize) {
  const Header header{request.action, request.flags, request.mode,        request.file,
                      request.offset, replySize,     request.path.size(), request.stretches.size()};
  std::string encoded(reinterpret_cast<const char*>(&header), sizeof header);
  encoded.append(reinterpret_cast<const char*>(request.stretches.data()), request.stretches.size_bytes());
  encoded.append(request.path).append(request.data);
  return encoded;
}

bool isWholeFileRequest(Bytes encoded) {
  Header header{};
  if (encoded.size() < sizeof header) return false;
  std::memcpy(&header, encoded.data(), sizeof header);
  const std::size_t rest = encoded.size() - sizeof header;
  return header.action <= FileAction::List && header.stretches <= rest / sizeof(FileStretch) &&
         header.pathSize <= rest - header.stretches * sizeof(FileStretch);
}

FileRequest decodeFileRequest(Bytes encoded, std::size_t& replySize) {
  Header header{};
  std::memcpy(&header, encoded.data(), sizeof header);
  const std::span stretches(reinterpret_cast<const FileStretch*>(encoded.data() + sizeof header),
                            header.stretches);
  const Bytes text = encoded.subspan(sizeof header + stretches.size_bytes());
  const std::string_view rest(reinterpret_cast<const char*>(text.data()), text.size());
  replySize = header.replySize;
  return {header.action,
          header.flags,
          header.mode,
          header.file,
          header.offset,
          rest.substr(0, header.pathSize),
          rest.substr(header.pathSize),
          stretches};
}

std::int64_t encodeListing(const Listing& listing, std::span<std::byte> reply) {
  std::string encoded;
  for (const auto& [name, type] : listing) encoded += static_cast<char>(type) + name + '\0';
  std::copy_n(reinterpret_cast<const std::byte*>(encoded.data()), std::min(encoded.size(), reply.size()),
              reply.data());
  return static_cast<std::int64_t>(encoded.size());
}

std::int64_t listRealFolder(const std::string& path, Listing& listing) {
  DIR* folder = opendir(path.c_str());
  if (!folder) return -errno;
  while (const dirent* entry = readdir(folder)) listing[entry->d_name] = entry->d_type;
  closedir(folder);
  return 0;
}

std::int64_t applyToRealFiles(const FileRequest& request, std::span<std::byte> reply) {
  if (!request.stretches.empty()) return applyByStretches(request, reply, applyToRealFiles);
  const std::string path(request.path);
  const int file = static_cast<int>(request.file);
  switch (request.action) {
    case FileAction::Open:
      return orError(open(path.c_str(), request.flags | O_CLOEXEC, request.mode));
    case FileAction::Close:
      return orError(close(file));
    case FileAction::Read: {
      const std::int64_t result = orError(pread(file, reply.data(), reply.size(), request.offset));
      return result == -ESPIPE ? orError(read(file, reply.data(), reply.size())) : result;
    }
    case FileAction::Write: {
      const std::int64_t result =
          orError(pwrite(file, request.data.data(), request.data.size(), request.offset));
      return result == -ESPIPE ? orError(write(file, request.data.data(), request.data.size())) : result;
    }
    case FileAction::Truncate:
      return orError(ftruncate(file, request.offset));
    case FileAction::StatusOfFile:
      return orError(fstat(file, reinterpret_cast<struct stat*>(reply.data())));
    case FileAction::StatusOfPath:
      return orError(fstatat(AT_FDCWD, path.c_str(), reinterpret_cast<struct stat*>(reply.data()),
                             request.flags & ~kWithoutSize));
    case FileAction::Remove:
      return orError(unlinkat(AT_FDCWD, path.c_str(), request.flags));
    case FileAction::Rename:
      return orError(rename(path.c_str(), std::string(request.data).c_str()));
    case FileAction::MakeFolder:
      return orError(mkdir(path.c_str(), request.mode));
    case FileAction::List: {
      Listing listing;
      const std::int64_t result = listRealFolder(path, listing);
      return result < 0 ? result : encodeListing(listing, reply);
    }
  }
  return -EINVAL;
}

}  // namespace mpisim

// Unpacks what may be a bomb, or hold links and paths that lead elsewhere.
#pragma once

#include "course/intake/entries.hpp"

struct archive;
struct archive_entry;

namespace mpisim {

constexpr const char* kIsNoPlainFile = "is a link or a device, which is not followed";

bool isArchiveName(const std::string& name);

// For all that one Unpacker takes out, and clutter counts too.
struct ArchiveLimits {
  std::uint64_t bytes = 0;
  std::uint64_t entries = 0;
};

class Unpacker {
 public:
  // Contents go into a new folder in `store`.
  Unpacker(std::string store, ArchiveLimits limits);

  // Without clutter. Throws Refusal, in words that follow the archive's name, such as "it is damaged".
  Entries unpack(const std::string& path);

 private:
  Entry entryFor(archive_entry* header, std::string name) const;
  // An empty `path` discards the data.
  void pour(archive* reader, const std::string& path);

  std::string store_;
  std::string folder_;
  ArchiveLimits limits_;
  ArchiveLimits used_;
};

}  // namespace mpisim

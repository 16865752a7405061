// The files in folders and archives that students made.
//
// No name from an archive is ever used as a path: its files are stored under numbers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mpisim {

struct Entry {
  enum class Kind : std::uint8_t { File, Folder, Unusable };

  std::string name;  // with its folders
  Kind kind = Kind::File;
  std::string path;      // where its content lies; empty for a folder in an archive
  std::string obstacle;  // what makes it unusable, to follow its name
};

using Entries = std::vector<Entry>;

// Follows no link.
Entry entryAt(const std::string& path, std::string name);

// Replaces folders and archives by what they hold, nearest first, which is kept in `store`. Throws Refusal if
// there are too many files.
Entries expand(Entries entries, const std::string& store);

// What archivers, editors and file managers leave behind.
bool isClutter(const std::string& name);

}  // namespace mpisim

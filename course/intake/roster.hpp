// Who is in a class, and which files are whose, by the names that Moodle and Canvas give them.
#pragma once

#include "course/intake/entries.hpp"

namespace mpisim {

enum class Site : std::uint8_t { None, Moodle, Canvas };

struct Student {
  std::string name;
  std::string id;  // the site's
  Site site = Site::None;
  bool late = false;
  std::string label;  // unique in the class, and fit to name a folder
};

struct HandIn {
  Student student;
  Entries entries;  // under the student's own names for them
};

// `path` is a folder or an archive, which is unpacked into `store`. With `plainNames`, no name is taken for a
// site's. Throws Refusal.
std::vector<HandIn> readClass(const std::string& path, const std::string& store, bool plainNames);

// A folder, an archive or a source file. Throws Refusal if it is not there.
HandIn readHandIn(const std::string& path);

}  // namespace mpisim

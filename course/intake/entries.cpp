#include "course/intake/entries.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "course/intake/archive.hpp"
#include "report/words.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostEntries = 10'000;
constexpr int kMostNestedArchives = 3;
constexpr ArchiveLimits kLimitsOfSubmission{.bytes = std::uint64_t{256} << 20, .entries = 100'000};

class Expansion {
 public:
  explicit Expansion(const std::string& store) : unpacker_(store, kLimitsOfSubmission) {}

  // `depth` counts the archives around it.
  void add(const Entry& entry, int depth) {
    if (++count_ > kMostEntries) throw Refusal("the submission holds over " + counted(kMostEntries, "file"));
    if (entry.kind == Entry::Kind::Folder) {
      addFolder(entry, depth);
    } else if (entry.kind == Entry::Kind::File && isArchiveName(entry.name)) {
      addArchive(entry, depth);
    } else {
      found.push_back(entry);
    }
  }

  Entries found;

 private:
  void addFolder(const Entry& folder, int depth) {
    if (folder.path.empty()) return;
    for (const std::string& name : listFolder(folder.path)) {
      if (!isClutter(name)) add(entryAt(joinPaths(folder.path, name), joinPaths(folder.name, name)), depth);
    }
  }

  void addArchive(const Entry& archive, int depth) {
    Entries inside;
    try {
      if (depth == kMostNestedArchives) throw Refusal("it lies within " + counted(depth, "other archive"));
      inside = unpacker_.unpack(archive.path);
    } catch (const Refusal& refusal) {
      found.push_back(
          {archive.name, Entry::Kind::Unusable, "", std::string("was not unpacked: ") + refusal.what()});
    }
    for (Entry& entry : inside) {
      entry.name = archive.name + "/" + entry.name;
      add(entry, depth + 1);
    }
  }

  Unpacker unpacker_;
  std::size_t count_ = 0;
};

}  // namespace

Entry entryAt(const std::string& path, std::string name) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0)
    return {std::move(name), Entry::Kind::Unusable, "", "cannot be read"};
  if (S_ISDIR(status.st_mode)) return {std::move(name), Entry::Kind::Folder, path};
  if (S_ISREG(status.st_mode)) return {std::move(name), Entry::Kind::File, path};
  return {std::move(name), Entry::Kind::Unusable, "", kIsNoPlainFile};
}

Entries expand(Entries entries, const std::string& store) {
  Expansion expansion(store);
  for (const Entry& entry : entries) expansion.add(entry, 0);
  entries = std::move(expansion.found);
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
    return std::pair(std::ranges::count(entry.name, '/'), std::string_view(entry.name));
  });
  return entries;
}

bool isClutter(const std::string& name) {
  return name.starts_with('.') || isOneOf(name, {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"});
}

}  // namespace mpisim

#include "course/intake/roster.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "course/intake/archive.hpp"
#include "course/languages.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr ArchiveLimits kLimitsOfClass{.bytes = std::uint64_t{8} << 30, .entries = 500'000};

// A name at the top of a download, taken apart.
struct TopName {
  Student student;
  std::string own;  // what the student called the file; empty for the student's folder
};

// Bytes, so that a name in any encoding fits.
bool fitsPattern(const std::string& name, const char* pattern, auto*... parts) {
  static std::map<const char*, RE2> compiled;
  return RE2::FullMatch(name, compiled.try_emplace(pattern, pattern, RE2::Latin1).first->second, parts...);
}

std::optional<TopName> asNameOfSite(const std::string& name) {
  TopName top;
  Student& student = top.student;
  if (fitsPattern(name, R"((.+?)(?:_(\d+))?_assignsubmission_[a-z]+(?:_(.*))?)", &student.name, &student.id,
                  &top.own)) {
    student.site = Site::Moodle;
    return top;
  }
  std::string late;
  std::string page;
  student.site = Site::Canvas;
  // Under anonymous grading there is a code in place of name and id.
  const bool fits =
      fitsPattern(name, R"((LATE_)?(anon_[[:alnum:]]{5})_(?:\d+_(.+)|((?:text|link)\.html)))", &late,
                  &student.name, &top.own, &page) ||
      fitsPattern(name, R"(([^A-Z .]*?)_(LATE_|late_)?([1-9]\d*)_(?:[1-9]\d*_(.+)|((?:text|link)\.html)))",
                  &student.name, &late, &student.id, &top.own, &page);
  student.late = !late.empty();
  top.own += page;
  return fits ? std::optional(top) : std::nullopt;
}

std::string topOf(const Entry& entry) { return entry.name.substr(0, entry.name.find('/')); }

std::string stemOfUpload(const std::string& name) {
  const std::string stem = stemOf(name);
  return isArchiveName(name) && lowerCase(stem).ends_with(".tar") ? stemOf(stem) : stem;
}

// A download that was unpacked and packed again has a folder around it.
void unwrap(Entries& entries) {
  while (!entries.empty()) {
    const std::string top = topOf(entries[0]);
    const auto isWithin = [&top](const Entry& entry) {
      return entry.name.starts_with(top + "/") || (entry.name == top && entry.kind == Entry::Kind::Folder);
    };
    if (asNameOfSite(top) || !std::ranges::all_of(entries, isWithin)) return;
    std::erase_if(entries, [&top](const Entry& entry) { return entry.name == top; });
    for (Entry& entry : entries) entry.name.erase(0, top.size() + 1);
  }
}

// Of a folder or an archive.
Entries topEntriesOf(const std::string& path, const std::string& store) {
  Entries entries;
  if (!isRegularFile(path)) {
    for (const std::string& name : listFolder(path)) {
      if (!isClutter(name)) entries.push_back(entryAt(joinPaths(path, name), name));
    }
    return entries;
  }
  try {
    entries = Unpacker(store, kLimitsOfClass).unpack(path);
  } catch (const Refusal& refusal) {
    throw Refusal("cannot unpack " + path + ": " + refusal.what());
  }
  for (const Entry& entry : entries) {
    if (topOf(entry).empty() || topOf(entry) == "..")
      throw Refusal(path + ": " + entry.name + " " + entry.obstacle);
  }
  unwrap(entries);
  std::ranges::stable_sort(entries, {}, &Entry::name);
  return entries;
}

// What a site's download holds, if that is all there is; or else the entries as they are.
Entries withLoneDownloadOpened(Entries entries, const std::string& store) {
  if (entries.size() != 1 || asNameOfSite(entries[0].name) || entries[0].path.empty()) return entries;
  if (entries[0].kind != Entry::Kind::Folder && !isArchiveName(entries[0].name)) return entries;
  try {
    Entries inside = topEntriesOf(entries[0].path, store);
    if (std::ranges::any_of(inside,
                            [](const Entry& entry) { return asNameOfSite(topOf(entry)).has_value(); }))
      return inside;
  } catch (const Refusal&) {
    // It counts as a student's, who is told what is wrong with it.
  }
  return entries;
}

class Roster {
 public:
  Roster(const Entries& entries, bool plainNames) : plainNames_(plainNames) {
    std::set<std::string> owners;
    for (const Entry& entry : entries) {
      if (isFolder(entry) || isSource(entry.name)) owners.insert(topOf(entry));
      if (isFolder(entry)) folders_.insert(topOf(entry));
    }
    for (const std::string& name : owners) ++claims_[folders_.contains(name) ? name : stemOf(name)];
    for (const Entry& entry : entries) {
      if (!isFolder(entry) && isArchiveName(entry.name)) claims_.try_emplace(stemOfUpload(entry.name), 1);
    }
    for (const Entry& entry : entries) add(entry);
  }

  std::vector<HandIn> handIns;

 private:
  static bool isFolder(const Entry& entry) {
    return entry.kind == Entry::Kind::Folder || topOf(entry) != entry.name;
  }

  // s1.pdf and s1.zip go with s1.c or the folder s1, but two sources or folders are two students.
  TopName asPlainName(const std::string& name) const {
    if (folders_.contains(name)) return {{.name = name}};
    const auto claim = claims_.find(stemOfUpload(name));
    return {{.name = claim != claims_.end() && claim->second == 1 ? claim->first : name}, name};
  }

  void add(Entry entry) {
    const std::string name = topOf(entry);
    const std::optional<TopName> ofSite = plainNames_ ? std::nullopt : asNameOfSite(name);
    const auto [student, own] = ofSite ? *ofSite : asPlainName(name);
    const auto [place, isNew] = places_.try_emplace({student.site, student.name, student.id}, handIns.size());
    if (isNew) {
      handIns.push_back({student});
      handIns.back().student.label = newLabelFor(student);
    }
    entry.name = joinPaths(own, entry.name.substr(std::min(name.size() + 1, entry.name.size())));
    if (entry.name.ends_with('/')) entry.name.pop_back();
    if (entry.name.empty() && entry.kind != Entry::Kind::Folder) entry.name = name;
    handIns[place->second].student.late |= student.late;
    handIns[place->second].entries.push_back(std::move(entry));
  }

  std::string newLabelFor(const Student& student) {
    constexpr std::size_t kLongest = 240;
    const std::string plain =
        (student.name + (student.id.empty() ? "" : "_" + student.id)).substr(0, kLongest);
    std::string label = plain;
    for (int number = 2; !labels_.insert(label).second; ++number)
      label = plain + "-" + std::to_string(number);
    return label;
  }

  bool plainNames_;
  std::set<std::string> folders_;
  std::map<std::string, int> claims_;  // on each plain name
  std::map<std::tuple<Site, std::string, std::string>, std::size_t> places_;
  std::set<std::string> labels_;
};

}  // namespace

std::vector<HandIn> readClass(const std::string& path, const std::string& store, bool plainNames) {
  if (!pathExists(path)) throw Refusal("there is no folder or archive " + path);
  if (isRegularFile(path) && !isArchiveName(path))
    throw Refusal(path + " is a file; for one submission, add --single");
  const Entries entries = topEntriesOf(path, store);
  std::vector<HandIn> handIns =
      Roster(plainNames ? entries : withLoneDownloadOpened(entries, store), plainNames).handIns;
  if (handIns.empty()) throw Refusal(path + " holds no submissions");
  return handIns;
}

HandIn readHandIn(const std::string& path) {
  if (!pathExists(path)) throw Refusal("there is no submission " + path);
  const std::string name = fileNameOf(absolutePath(path));
  return {{.name = name, .label = name}, {entryAt(absolutePath(path), isRegularFile(path) ? name : "")}};
}

}  // namespace mpisim

#include "course/intake/file_choice.hpp"

#include <re2/re2.h>

#include <filesystem>
#include <functional>
#include <map>

#include "course/languages.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kLargestSubmittedFile = std::size_t{4} << 20;

using Candidates = std::vector<const Entry*>;

// Without its folders, its letter case, and what browsers and editors add: "Ring (1).c.txt" gives "ring.c".
std::string essenceOf(const std::string& path) {
  static const RE2 copyNumber(R"( ?\(\d+\))");
  std::string name = lowerCase(fileNameOf(path));
  RE2::Replace(&name, copyNumber, "");
  return name.ends_with(".txt") && (isSource(stemOf(name)) || name == "makefile.txt") ? stemOf(name) : name;
}

bool startsMpi(const Entry* entry) {
  const std::string text = isSmallEnough(*entry) ? lowerCase(contentOf(*entry)) : "";
  return std::ranges::any_of(std::array{"mpi_init", "mpi::init", "mpi4py"},
                             [&text](const char* word) { return text.find(word) != std::string::npos; });
}

class FileChoice {
 public:
  FileChoice(const Scenario& exercise, const std::string& wanted, const Entries& entries)
      : exercise_(exercise), wanted_(wanted), entries_(entries), own_(ownFilesOf(exercise)) {}

  // Upload sites rename files and archivers add folders, so the exact path is only the first choice.
  const Entry& choose() const {
    const std::string essence = essenceOf(wanted_);
    const bool isOnlySource = isSource(wanted_) && std::ranges::count_if(exercise_.submit, isSource) == 1;
    Candidates found = filesThat([&](const std::string& name) { return name == wanted_; });
    if (found.empty()) found = filesThat([&](const std::string& name) { return essenceOf(name) == essence; });
    if (found.empty()) {
      found = filesThat([&](const std::string& name) {
        return mayStandIn(name) && stemOf(essenceOf(name)) == stemOf(essence);
      });
    }
    if (found.empty() && isOnlySource)
      found = filesThat([&](const std::string& name) { return mayStandIn(name); });
    if (found.empty()) throw Refusal("the submission has no file " + wanted_ + causeOfLack());
    // Where the student writes the whole program, its main file is the one that starts MPI.
    if (found.size() > 1 && isOnlySource && std::ranges::none_of(own_, isSource) &&
        std::ranges::any_of(found, startsMpi))
      std::erase_if(found, std::not_fn(startsMpi));
    for (const Entry* other : found) {
      if (other != found[0] && !yieldsTo(*other, *found[0]))
        throw Refusal("it is not clear whether " + found[0]->name + " or " + other->name + " is meant as " +
                      wanted_);
    }
    return *found[0];
  }

 private:
  Candidates filesThat(const std::function<bool(const std::string&)>& fit) const {
    Candidates found;
    for (const Entry& entry : entries_) {
      if (entry.kind == Entry::Kind::File && fit(entry.name)) found.push_back(&entry);
    }
    return found;
  }

  bool mayStandIn(const std::string& name) const {
    const std::string language = languageNameOf(name);
    const auto isCopied = [&name](const std::string& own) { return essenceOf(own) == essenceOf(name); };
    return isSource(wanted_) && std::ranges::none_of(own_, isCopied) &&
           (language == languageNameOf(wanted_) || isIn(exercise_.freedoms.languages, language));
  }

  // A second copy, or a namesake further down, such as old/ring.c.
  static bool yieldsTo(const Entry& other, const Entry& first) {
    const std::string folder = folderOf(first.name);
    const bool isBelow =
        folderOf(other.name) != folder && (folder == "." || other.name.starts_with(folder + "/"));
    return (isBelow && essenceOf(other.name) == essenceOf(first.name)) ||
           (isSmallEnough(other) && contentOf(other) == contentOf(first));
  }

  std::string causeOfLack() const {
    constexpr std::size_t kMostNamed = 3;
    std::string names;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].kind == Entry::Kind::Unusable)
        return "; " + entries_[i].name + " " + entries_[i].obstacle;
      if (i <= kMostNamed) names += (i == 0 ? ", only " : ", ") + (i < kMostNamed ? entries_[i].name : "...");
    }
    return names;
  }

  const Scenario& exercise_;
  const std::string& wanted_;
  const Entries& entries_;
  std::vector<std::string> own_;
};

// As "lab-1" may be by a Makefile.
bool isNamedByAnother(const Entry& named, const Entries& entries) {
  return std::ranges::any_of(entries, [&named](const Entry& other) {
    if (&other == &named || other.kind != Entry::Kind::File || !isSmallEnough(other)) return false;
    const std::string content = contentOf(other);
    return essenceOf(other.name).starts_with("makefile")
               ? content.find(stemOf(named.name)) != std::string::npos
               : content.find('"' + named.name + '"') != std::string::npos;
  });
}

}  // namespace

bool isSmallEnough(const Entry& entry) {
  std::error_code ignored;
  return std::filesystem::file_size(entry.path, ignored) <= kLargestSubmittedFile;
}

std::string contentOf(const Entry& entry) {
  if (!isSmallEnough(entry))
    throw Refusal(entry.name + " is larger than " + std::to_string(kLargestSubmittedFile >> 20) + " MiB");
  return readFile(entry.path);
}

void dropUploadNumbers(Entries& entries, const std::vector<std::string>& wanted) {
  static const RE2 numbered(R"(([^/]+)-([1-9]\d{0,2})(\.[^./]*)?)", RE2::Latin1);
  std::map<std::string, std::map<int, Entry*>> uploads;
  for (Entry& entry : entries) {
    std::string stem;
    std::string extension;
    int number = 0;
    const bool renamed = RE2::FullMatch(entry.name, numbered, &stem, &number, &extension) &&
                         !isIn(wanted, entry.name) && !isNamedByAnother(entry, entries);
    uploads[renamed ? stem + extension : entry.name][renamed ? number : 0] = &entry;
  }
  for (const auto& [name, versions] : uploads) {
    // Two that nobody asked for may well be part-1.c and part-2.c.
    if (versions.size() > 1 && !isIn(wanted, name)) continue;
    Entry* latest = versions.rbegin()->second;
    for (const auto& [number, earlier] : versions) {
      if (earlier != latest)
        *earlier = {earlier->name, Entry::Kind::Unusable, "", "gave way to the later " + latest->name};
    }
    latest->name = name;
  }
}

const Entry& chooseFile(const Scenario& exercise, const std::string& wanted, const Entries& entries) {
  return FileChoice(exercise, wanted, entries).choose();
}

bool isMakefile(const Entry& entry) {
  return entry.kind == Entry::Kind::File && isOneOf(essenceOf(entry.name), {"makefile", "gnumakefile"});
}

std::vector<std::string> ownFilesOf(const Scenario& exercise) {
  std::vector<std::string> own;
  for (const Case& tested : exercise.cases) {
    for (const std::string& name : tested.programFiles()) {
      if (!isIn(exercise.submit, name) && !isIn(own, name)) own.push_back(name);
    }
  }
  return own;
}

}  // namespace mpisim

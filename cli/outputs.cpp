#include "cli/outputs.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>

#include "cli/lost_output.hpp"
#include "cli/process.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

using Producer = std::function<void(std::ostream&)>;

// Also where the last link leads to nothing yet.
std::string behindLinks(std::string path) {
  constexpr int kMostLinks = 40;
  std::error_code notALink;
  for (int count = 0; count < kMostLinks; ++count) {
    const std::string target = std::filesystem::read_symlink(path, notALink);
    if (notALink) break;
    path = joinPaths(folderOf(path), target);
  }
  return absolutePath(path);
}

std::string identityOf(const struct stat& status) {
  return fmt::format("{}:{}", status.st_dev, status.st_ino);
}

// What a path leads to at this moment.
struct Destination {
  explicit Destination(const std::string& path) {
    if (path == "-") {
      fstat(STDOUT_FILENO, &status);
    } else if (stat(path.c_str(), &status) != 0) {
      error = errno;
    }
    identity = exists() ? identityOf(status) : behindLinks(path);
    // Opening such a file anew would cut off what has been printed to it, or what >> was to keep.
    for (const auto& [descriptor, open] :
         {std::pair{STDERR_FILENO, &std::cerr}, {STDOUT_FILENO, &std::cout}}) {
      struct stat own {};
      if (fstat(descriptor, &own) == 0 && identityOf(own) == identity) ownStream = open;
    }
    if (path == "-") ownStream = &std::cout;
  }

  bool exists() const { return error == 0; }
  bool isFile() const { return exists() && S_ISREG(status.st_mode); }
  bool isDevice() const { return exists() && S_ISCHR(status.st_mode); }

  struct stat status {};
  int error = 0;
  std::string identity;  // the same for every name of one file
  std::ostream* ownStream = nullptr;
};

void requireReplaceable(const OutputFile& output, const Destination& destination) {
  if (destination.ownStream != nullptr || !destination.exists() || destination.isDevice()) return;
  if (S_ISDIR(destination.status.st_mode)) refuseFile("write", output.path, EISDIR);
  if (S_ISFIFO(destination.status.st_mode)) return;
  if (destination.isFile() && (destination.status.st_size == 0 || output.kind.isEarlierOne(output.path)))
    return;
  throw Refusal(
      fmt::format("will not write over {}, which exists already and is not {}; give {} another name, "
                  "or remove the file",
                  output.path, output.kind.name, output.origin));
}

void requireWritable(const OutputFile& output, const Destination& destination) {
  if (destination.ownStream != nullptr) return;
  std::string needed = output.path;
  if (!destination.exists()) {
    if (destination.error != ENOENT) refuseFile("write", output.path, destination.error);
    if (output.path.ends_with('/')) refuseFile("write", output.path, EISDIR);
    needed = folderOf(destination.identity);
    while (output.makesFolders && !pathExists(needed)) needed = folderOf(needed);
  }
  if (access(needed.c_str(), W_OK) != 0) refuseFile("write", output.path);
}

void pour(const Producer& produce, std::ostream& out, const std::string& name) {
  if (out) produce(out);
  if (!out.flush()) refuseFile("write", name);
}

void pourIntoFile(const Producer& produce, const std::string& path, const std::string& name) {
  std::ofstream out(path, std::ios::binary);
  pour(produce, out, name);
  out.close();
  if (!out) refuseFile("write", name);
}

// A new file beside an output, which takes its place once it is whole.
class Draft {
 public:
  explicit Draft(const std::string& target)
      : target_(target), path_(joinPaths(folderOf(target), ".mpisim-XXXXXX")) {
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0) return;
    close(descriptor);
    guard_.emplace(path_);
  }
  ~Draft() {
    if (guard_) unlink(path_.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  bool exists() const { return guard_.has_value(); }
  const std::string& path() const { return path_; }

  bool replaceTarget(mode_t permissions) const {
    chmod(path_.c_str(), permissions);
    return rename(path_.c_str(), target_.c_str()) == 0;
  }

 private:
  std::string target_;
  std::string path_;
  std::optional<RemovedOnSignal> guard_;
};

mode_t permissionsFor(const Destination& destination) {
  const mode_t mask = umask(0);
  umask(mask);
  return destination.exists() ? destination.status.st_mode & 0777 : 0666 & ~mask;
}

// False if the file cannot be exchanged, as in a folder that is not the user's or where it is mounted.
bool exchangeFile(const Producer& produce, const std::string& path, const Destination& destination) {
  const Draft draft(behindLinks(path));
  if (!draft.exists()) return false;
  pourIntoFile(produce, draft.path(), path);
  return draft.replaceTarget(permissionsFor(destination));
}

void overwriteFile(const Producer& produce, const std::string& path) {
  const std::string earlier = readFile(path, SIZE_MAX);
  try {
    pourIntoFile(produce, path, path);
  } catch (...) {
    writeFile(path, earlier);
    throw;
  }
}

}  // namespace

void OutputFile::write(std::string_view content) const {
  stream([content](std::ostream& out) { out << content; });
}

void OutputFile::stream(const Producer& produce) const {
  if (makesFolders) makeFolders(folderOf(path));
  const Destination destination(path);
  // The program may have written a file of this name by now.
  requireReplaceable(*this, destination);
  if (destination.ownStream != nullptr) {
    // A failure there must not cost the command its other files: see lost_output.hpp.
    produce(*destination.ownStream);
    flushOutput();
  } else if (!destination.exists()) {
    if (!exchangeFile(produce, path, destination)) refuseFile("write", path);
  } else if (!destination.isFile()) {
    pourIntoFile(produce, path, path);
  } else if (destination.status.st_size == 0 || !exchangeFile(produce, path, destination)) {
    // Whoever made an empty file for the output may be holding it open.
    overwriteFile(produce, path);
  }
}

void checkOutputs(const std::vector<OutputFile>& outputs, const std::vector<std::string>& inputs,
                  const std::string& scheduleFolder) {
  std::set<std::string> read;
  for (const std::string& input : inputs) {
    struct stat status {};
    if (stat(input.c_str(), &status) == 0 && S_ISREG(status.st_mode)) read.insert(identityOf(status));
  }
  std::map<std::string, const OutputFile*> taken;
  for (const OutputFile& output : outputs) {
    if (!output.wanted()) continue;
    const Destination destination(output.path);
    if (read.contains(destination.identity))
      throw Refusal("will not write over " + output.path + ", which this command reads");
    const auto [other, isNew] = taken.try_emplace(destination.identity, &output);
    if (!isNew && (!destination.isDevice() || (output.path == "-" && other->second->path == "-"))) {
      throw Refusal(fmt::format("{} and {} need different files, but both would write {}",
                                other->second->origin, output.origin,
                                output.path == "-" ? "to standard output" : output.path));
    }
    requireReplaceable(output, destination);
    if (!scheduleFolder.empty() && !destination.exists() && liesIn(scheduleFolder, destination.identity))
      throw Refusal(fmt::format("{} cannot write {}, which is to be a folder for schedules", output.origin,
                                output.path));
    if (toolchain::languageOf(output.path))
      throw Refusal("will not write a report to " + output.path + ", a source file's name");
    requireWritable(output, destination);
  }
}

void writeStandardOutput(std::string_view content) { OutputFile{.path = "-"}.write(content); }

}  // namespace mpisim

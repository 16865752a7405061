// What a run has done to real files. It can start again, on other cores or as processes, only if all of that
// can be taken back without touching what others have written.
#pragma once

#include <sys/stat.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simcore/files/file_request.hpp"

namespace mpisim {

struct FileChange {
  enum class Kind : std::uint8_t { Lasting, Create, Write, Truncate, MakeFolder };

  // Nothing if the request only looks.
  static std::optional<FileChange> madeBy(const FileRequest& request);

  Kind kind = Kind::Lasting;
  std::string_view path;
  std::uint64_t begin = 0;  // of a write
  std::uint64_t end = 0;    // of a write, or of the file
};

class RealChanges {
 public:
  // Until then all changes last, and no file is looked at.
  void keepOriginals() { keepsOriginals_ = true; }
  // Before the change is made. Returns false once there is no way back.
  bool note(const FileChange& change);
  bool canBeUndone();
  // Throws Refusal.
  void undo();

 private:
  struct Original {
    std::string content;
    timespec modified{};
  };
  struct Changed {
    std::string path;
    bool isFolder = false;
    std::optional<Original> original;
    std::uint64_t ownBytes = 0;  // at its start, which the run has written
  };

  bool record(const FileChange& change);
  Changed* firstChangeOf(const FileChange& change, const struct stat* status);

  bool keepsOriginals_ = false;
  bool areLasting_ = false;
  std::vector<Changed> changed_;  // the latest last
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::size_t bytesKept_ = 0;
  std::size_t notes_ = 0;
};

// Those of the job, in the engine's process.
RealChanges& realChanges();

}  // namespace mpisim

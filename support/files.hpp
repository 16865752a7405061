// Whole files and their paths. What fails throws Refusal, with the path and the cause.
#pragma once

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mpisim {

constexpr std::size_t kUsualFileLimit = std::size_t{256} << 20;

// Refuses a file of more than `limit` bytes.
std::string readFile(const std::string& path, std::size_t limit = kUsualFileLimit);
// Through plainText. `role`, such as "the hostfile", stands before the path in a refusal.
std::string readText(const std::string& path, const std::string& role);
// No more than the first `size` bytes.
std::string readStart(const std::string& path, std::size_t size);
// For mpisim's own files. What a user names is written through cli/outputs.hpp.
void writeFile(const std::string& path, std::string_view content);
// False, and nothing changes, if something is there already. A failure leaves no file.
bool writeNewFile(const std::string& path, std::string_view content);
// Throws the Refusal "cannot ACTION PATH: CAUSE".
[[noreturn]] void refuseFile(const char* action, const std::string& path, int error = errno);

bool pathExists(const std::string& path);
bool isRegularFile(const std::string& path);
bool isSameFile(const std::string& one, const std::string& other);
// In or below the folder, or the folder itself.
bool liesIn(const std::string& path, const std::string& folder);
void makeFolders(const std::string& path);
// The names in a folder, sorted.
std::vector<std::string> listFolder(const std::string& path);

std::string folderOf(const std::string& path);  // "." if the path names none
std::string fileNameOf(const std::string& path);
std::string stemOf(const std::string& path);
// A Python source file, by its name.
bool isScript(const std::string& path);
// `path` itself if it is absolute.
std::string joinPaths(const std::string& folder, const std::string& path);
// The same file, in a form that no compiler takes for an option or a file of options.
inline std::string notAnOption(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}
std::string absolutePath(const std::string& path);
std::string relativePath(const std::string& path, const std::string& folder);
// Relative if it lies in or below the current folder, and absolute otherwise.
std::string displayPath(const std::string& path);

// A private folder that is removed, with all in it, by the process that made it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  int owner_;
};

}  // namespace mpisim

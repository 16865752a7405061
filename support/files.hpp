// Whole files and their paths. What fails throws Refusal, with the path and the cause.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mpisim {

// Refuses a file of more than `limit` bytes.
std::string readFile(const std::string& path, std::size_t limit = std::size_t{256} << 20);
void writeFile(const std::string& path, std::string_view content);
// False, and nothing changes, if something is there already.
bool writeNewFile(const std::string& path, std::string_view content);
// Fails now where writeFile would fail later.
void requireWritable(const std::string& path);

bool pathExists(const std::string& path);
bool isRegularFile(const std::string& path);
bool isSameFile(const std::string& one, const std::string& other);
void makeFolders(const std::string& path);
// The names in a folder, sorted.
std::vector<std::string> listFolder(const std::string& path);

std::string folderOf(const std::string& path);  // "." if the path names none
std::string fileNameOf(const std::string& path);
std::string stemOf(const std::string& path);
// `path` itself if it is absolute.
std::string joinPaths(const std::string& folder, const std::string& path);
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

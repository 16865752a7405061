#include "support/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "support/limits.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

namespace fs = std::filesystem;

std::string readUpTo(const std::string& path, std::size_t size, const std::string& name) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) refuseFile("read", name);
  std::string content;
  char chunk[16384];
  while (const std::size_t got =
             std::fread(chunk, 1, std::min(sizeof chunk, size - content.size()), file.get())) {
    content.append(chunk, got);
  }
  if (std::ferror(file.get()) != 0) refuseFile("read", name);
  return content;
}

std::string readWhole(const std::string& path, std::size_t limit, const std::string& name) {
  std::string content = readUpTo(path, limit == SIZE_MAX ? limit : limit + 1, name);
  if (content.size() > limit) {
    throw Refusal("cannot read " + name + ": it is larger than " + std::to_string(limit >> 20) + " MiB");
  }
  return content;
}

void writeAndClose(std::FILE* file, const std::string& path, std::string_view content) {
  if (file == nullptr) refuseFile("write", path);
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) != 0 || !written) refuseFile("write", path);
}

fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path result = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : result;
}

}  // namespace

void refuseFile(const char* action, const std::string& path, int error) {
  throw Refusal(std::string("cannot ") + action + " " + path + ": " + errorText(error));
}

std::string readFile(const std::string& path, std::size_t limit) { return readWhole(path, limit, path); }

std::string readText(const std::string& path, const std::string& role) {
  const std::string name = role + " " + path;
  return std::string(plainText(readWhole(path, kUsualFileLimit, name), name));
}

std::string readStart(const std::string& path, std::size_t size) { return readUpTo(path, size, path); }

void writeFile(const std::string& path, std::string_view content) {
  writeAndClose(std::fopen(path.c_str(), "wbe"), path, content);
}

bool writeNewFile(const std::string& path, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), "wbxe");
  if (file == nullptr && errno == EEXIST) return false;
  try {
    writeAndClose(file, path, content);
  } catch (const Refusal&) {
    if (file != nullptr) unlink(path.c_str());
    throw;
  }
  return true;
}

bool pathExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool isRegularFile(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool isSameFile(const std::string& one, const std::string& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

bool liesIn(const std::string& path, const std::string& folder) {
  return (resolved(path) / "").string().starts_with((resolved(folder) / "").string());
}

void makeFolders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) refuseFile("create the folder", path, error.value());
}

std::vector<std::string> listFolder(const std::string& path) {
  std::error_code error;
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path, error)) names.push_back(entry.path().filename());
  if (error) refuseFile("list", path, error.value());
  std::sort(names.begin(), names.end());
  return names;
}

std::string folderOf(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

std::string fileNameOf(const std::string& path) { return fs::path(path).filename(); }

bool isScript(const std::string& path) { return lowerCase(path).ends_with(".py"); }

std::string stemOf(const std::string& path) { return fs::path(path).stem(); }

std::string joinPaths(const std::string& folder, const std::string& path) {
  return folder == "." ? fs::path(path) : fs::path(folder) / path;
}

std::string absolutePath(const std::string& path) { return resolved(path); }

std::string relativePath(const std::string& path, const std::string& folder) {
  return resolved(path).lexically_relative(resolved(folder));
}

std::string displayPath(const std::string& path) {
  const fs::path relative = relativePath(path, ".");
  return relative.empty() || *relative.begin() == ".." ? resolved(path) : relative;
}

TemporaryFolder::TemporaryFolder() : owner_(getpid()) {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error) refuseFile("use", "the temporary folder that TMPDIR names", error.value());
  path_ = resolved(parent) / "mpisim-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) refuseFile("create a folder in", parent);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (getpid() == owner_) fs::remove_all(path_, ignored);
}

}  // namespace mpisim

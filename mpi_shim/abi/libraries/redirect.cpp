// An auditing library for the loader (LD_AUDIT), which has it load mpisim's libraries in place of an MPI's,
// whether they are linked, found through an RPATH or opened later by their path.
//
// It does without libc, of which it would get a second copy. That takes time, and Valgrind mistakes it for
// the program's.
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>

#include <array>
#include <climits>

#include "support/processor.hpp"
#include "toolchain/mpi_libraries.hpp"

// clang-format off
#include MPISIM_FOR_PROCESSOR(simcore/ranks, system_call.hpp)
// clang-format on

namespace {

std::array<char, PATH_MAX> answer;
std::string_view ownFolder;

std::string_view lastPartOf(std::string_view path) {
  return {path.begin() + (path.rfind('/') + 1), path.end()};
}

// Null if it is too long.
char* joined(std::string_view folder, std::string_view name) {
  if (folder.size() + name.size() >= answer.size()) return nullptr;
  char* end = answer.data();
  for (const std::string_view part : {folder, name}) {
    for (const char each : part) *end++ = each;
  }
  *end = '\0';
  return answer.data();
}

// The last name in a chain of links.
std::string_view targetOf(std::string_view path) {
  static std::array<char, PATH_MAX> link;
  constexpr int kMostLinks = 8;
  for (int links = 0; links < kMostLinks; ++links) {
    const long length =
        mpisim::machine::trapIntoKernel(SYS_readlinkat, AT_FDCWD, reinterpret_cast<long>(path.data()),
                                        reinterpret_cast<long>(link.data()), link.size(), 0, 0);
    if (length <= 0) break;
    const std::string_view folder(path.data(), link[0] == '/' ? 0 : path.size() - lastPartOf(path).size());
    const char* next = joined(folder, {link.data(), static_cast<std::size_t>(length)});
    if (next == nullptr) break;
    path = next;
  }
  return lastPartOf(path);
}

// From lib/mpisim. Null for a library that stays.
const char* replacementOf(const char* path) {
  std::string_view name = lastPartOf(path);
  if (!name.starts_with("libmpi")) return nullptr;
  if (name == "libmpisim.so") return "libmpisim_preload.so";
  // A name without a version is a link.
  if (name.ends_with(".so") && *path == '/') name = targetOf(path);
  const mpisim::toolchain::MpiLibrary* library = mpisim::toolchain::findMpiLibrary(name);
  return library != nullptr ? library->replacement : nullptr;
}

// mpisim puts this library first in the list.
[[gnu::constructor]] void findOwnFolder(int /*count*/, char** /*arguments*/, char** environment) {
  constexpr std::string_view kVariable = "LD_AUDIT=";
  for (; *environment != nullptr; ++environment) {
    std::string_view entry = *environment;
    if (!entry.starts_with(kVariable)) continue;
    entry.remove_prefix(kVariable.size());
    ownFolder = {entry.data(), entry.find("/redirect_mpi.so") + 1};
  }
}

}  // namespace

// What compilers call.
extern "C" {

std::size_t strlen(const char* text) {
  std::size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

int memcmp(const void* one, const void* other, std::size_t size) {
  int difference = 0;
  for (std::size_t at = 0; at < size && difference == 0; ++at)
    difference = static_cast<const unsigned char*>(one)[at] - static_cast<const unsigned char*>(other)[at];
  return difference;
}

void* memchr(const void* bytes, int wanted, std::size_t size) {
  for (const auto* at = static_cast<const unsigned char*>(bytes); size-- > 0; ++at) {
    if (*at == wanted) return const_cast<unsigned char*>(at);
  }
  return nullptr;
}

}  // extern "C"

#pragma GCC visibility push(default)

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned /*flag*/) {
  const char* replacement = replacementOf(name);
  char* path = replacement != nullptr && !ownFolder.empty() ? joined(ownFolder, replacement) : nullptr;
  return path != nullptr ? path : const_cast<char*>(name);
}

#pragma GCC visibility pop

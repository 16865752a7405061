#include "cli/workbench/make_build.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "cli/program.hpp"
#include "course/compiler_messages.hpp"
#include "course/object_files.hpp"
#include "debuginfo/debug_info.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/layout.hpp"

namespace mpisim {
namespace {

// Reports need the lines that -s would remove.
constexpr const char* kLeaveOutStripping =
    R"(for word; do shift; [ "$word" = -s ] || set -- "$@" "$word"; done; )";

std::string asShellWords(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += " " + shellWord(word);
  return line;
}

// What a Makefile calls: mpisim's compilers with `flags`, and launchers that do nothing.
void writeTools(const std::string& folder, const std::vector<std::string>& flags) {
  const auto write = [&folder](std::initializer_list<const char*> names, const std::string& command) {
    for (const char* name : names) {
      writeFile(joinPaths(folder, name), "#!/bin/sh\n" + command + "\n");
      chmod(joinPaths(folder, name).c_str(), 0755);
    }
  };
  const auto compiler = [&flags](const char* command) {
    return kLeaveOutStripping +
           fmt::format(R"(exec {} {} "$@"{})",
                       shellWord(toolchain::Layout::ofRunningProgram().bin() + "/mpisim"), command,
                       asShellWords(flags));
  };
  makeFolders(folder);
  write({"mpicc"}, compiler("cc"));
  write({"mpicxx", "mpic++", "mpiCC"}, compiler("cxx"));
  write({"mpifort", "mpif90", "mpif77"}, compiler("fort"));
  write({"mpiexec", "mpirun"}, "true");
}

bool isMpiProgram(const std::filesystem::directory_entry& entry) {
  if (entry.is_symlink() || !entry.is_regular_file() || entry.path().extension() == ".so" ||
      access(entry.path().c_str(), X_OK) != 0)
    return false;
  return std::ranges::any_of(DebugInfo(entry.path()).neededLibraries(),
                             [](const std::string& library) { return library.starts_with("libmpisim"); });
}

// Relative to the folder.
std::vector<std::string> programsIn(const std::string& folder, const Recipe& recipe) {
  std::vector<std::string> programs;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           folder, std::filesystem::directory_options::skip_permission_denied)) {
    if (isMpiProgram(entry)) programs.push_back(relativePath(entry.path(), folder));
  }
  std::ranges::sort(programs);
  for (const std::string& meant : {recipe.target, stemOf(recipe.mainFile())}) {
    const auto found = std::ranges::find(programs, meant, stemOf);
    if (found != programs.end()) return {*found};
  }
  return programs;
}

}  // namespace

Built buildWithMake(const Recipe& recipe, const std::string& folder, const std::string& copy,
                    const std::string& place) {
  std::vector<std::string> flags = recipe.flags;
  flags.insert(flags.end(), {kKeepRelocations, "-fdebug-prefix-map=" + copy + "=" + folder});
  const std::string tools = joinPaths(place, "tools");
  writeTools(tools, flags);
  const char* searchPath = std::getenv("PATH");
  // The program may be there even if a later step fails, such as a test run.
  const Compilation make =
      runCompiler({"env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL",
                   "PATH=" + tools + ":" + (searchPath != nullptr ? searchPath : "/usr/bin"), "CC=mpicc",
                   "CXX=mpicxx", "FC=mpifort", "make", "--silent", "--keep-going", "-f", recipe.makefile},
                  copy, place);
  Built built{.messages = withoutBufferWarnings(make.messages).substr(0, kMostMessagesKept)};
  const std::vector<std::string> programs = programsIn(copy, recipe);
  if (programs.size() != 1) {
    if (make.succeeded || !programs.empty())
      built.messages +=
          fmt::format("Error: make should build one program with mpicc or its relatives, or one named {}\n",
                      recipe.target);
    return built;
  }
  built.executable = joinPaths(copy, programs[0]);
  built.product = "./" + programs[0];
  for (const std::string& symbol : symbolsOf(built.executable).imported)
    built.imports.push_back({programs[0], symbol});
  for (const auto& [variable, compiler] : {std::pair{"CC", "gcc"}, {"CXX", "g++"}, {"FC", "gfortran"}}) {
    if (!recipe.flags.empty())
      built.command +=
          fmt::format("MPISIM_{}={} ", variable, shellWord(compiler + asShellWords(recipe.flags)));
  }
  built.command += "CC=mpicc CXX=mpicxx FC=mpifort make -B   # with mpisim's bin first on the PATH";
  return built;
}

}  // namespace mpisim

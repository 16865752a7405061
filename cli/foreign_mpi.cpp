#include "cli/foreign_mpi.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/process.hpp"
#include "debuginfo/debug_info.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/layout.hpp"
#include "toolchain/mpi_libraries.hpp"

namespace mpisim {
namespace {

using toolchain::isLanguageBinding;
using toolchain::MpiLibrary;

// Of all that a program gives these, only communicators and infos come from MPI, and by value.
bool takesOnlyHandles(std::string_view name) {
  return startsWithAny(name, {"libhdf5", "libfftw3", "libscalapack", "libblacs"});
}

bool returnsHandle(std::string_view function) {
  return containsAny(lowerCase(function), {"get_fapl_mpio", "get_mpi_params", "blacs2sys_handle"});
}

// The executable, or a library that it loads.
struct Part {
  Part(std::string shownName, std::string file) : name(std::move(shownName)), path(std::move(file)) {
    for (const std::string& library : DebugInfo(path).neededLibraries()) note(library);
  }

  void note(const std::string& library) {
    const MpiLibrary* known = toolchain::findMpiLibrary(library);
    hidesOpenMp |= !usesMpisim && startsWithAny(library, {"libgomp.", "libomp.", "libiomp"});
    usesMpisim |= library.starts_with("libmpisim");
    usesMpi |= usesMpisim || known != nullptr;
    if (known != nullptr && !known->mpi.empty()) otherMpi = known;
    if (known == nullptr &&
        startsWithAny(library, {"libmpi.", "libmpich.", "libmpi_abi.", "libmpi_mpifh.", "libsimgrid."})) {
      throw Refusal(fmt::format(
          "{} needs {}, an MPI library that mpisim cannot stand in for; build it with `mpisim cc`, "
          "`mpisim cxx` or `mpisim fort`, or name its source file",
          name, library));
    }
    needsMore |= !startsWithAny(library, {"libmpisim", "libc.", "libm.", "libstdc++.", "libgcc_s.",
                                          "libgfortran.", "libquadmath.", "libgomp.", "ld-"});
  }

  std::string name;
  std::string path;
  bool usesMpi = false;
  bool usesMpisim = false;
  bool hidesOpenMp = false;  // a runtime of OpenMP comes before mpisim's own
  const MpiLibrary* otherMpi = nullptr;
  bool needsMore = false;  // than mpisim and the languages' own libraries
};

std::string redirector() { return toolchain::Layout::ofRunningProgram().lib() + "/redirect_mpi.so"; }

// What `ldd` would print. The loader is this command's own, and runs none of the program's code.
std::string listLibraries(const std::string& path) {
  Dl_info loader{};
  dladdr(reinterpret_cast<void*>(_r_debug.r_ldbase), &loader);
  const int list = memoryFile();
  const std::string audit = redirector();
  {
    Child child([&] {
      dup2(list, STDOUT_FILENO);
      dup2(list, STDERR_FILENO);
      setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
      setenv("LD_AUDIT", audit.c_str(), 1);
      execl(loader.dli_fname, loader.dli_fname, path.c_str(), nullptr);
    });
    while (child.stopRequests() == 0 && child.await(1000) != Child::Event::Ended) {
    }
    if (child.stopRequests() != 0) throw Refusal("interrupted");
  }
  return takeContent(list);
}

void addLibraries(std::vector<Part>& parts) {
  const std::string list = listLibraries(parts[0].path);
  const std::string own = toolchain::Layout::ofRunningProgram().lib() + "/";
  for (std::string_view line : linesOf(list)) {
    line = trimmed(line.substr(0, line.rfind(" (0x")));
    const std::size_t arrow = line.find(" => ");
    const std::string name = fileNameOf(std::string(line.substr(0, arrow)));
    const std::string path(arrow == std::string_view::npos ? line : line.substr(arrow + 4));
    if (path == "not found") {
      throw Refusal(
          fmt::format("{} needs {}, which cannot be found; install it, or add its folder to LD_LIBRARY_PATH",
                      parts[0].name, name));
    }
    if (path.starts_with(own)) continue;
    if (isLanguageBinding(name)) {
      // Code may link a binding alone.
      const Part binding(name, path);
      for (Part& part : parts) {
        if (binding.otherMpi == nullptr ||
            std::ranges::count(DebugInfo(part.path).neededLibraries(), name) == 0)
          continue;
        part.usesMpi = true;
        part.otherMpi = binding.otherMpi;
      }
    } else {
      parts.emplace_back(name, path);
    }
  }
}

[[noreturn]] void refuseMix(const Part& own, const Part& other, const std::string& why) {
  throw Refusal(
      fmt::format("{} was built with mpisim's compilers and {} for {}, {}; build {} with that MPI's own "
                  "compilers, such as {} -g, and mpisim runs it as it is",
                  own.name, other.name, other.otherMpi->mpi, why, own.name, other.otherMpi->compiler));
}

// Each part calls MPI through its own interface, so they work together unless one reads the other's handles.
void requireCompatible(const Part& own, const Part& other) {
  if (own.otherMpi != nullptr) {
    throw Refusal(
        fmt::format("{} was built with mpisim's compilers, but also links {}, a library of {}; link it "
                    "without that library, or build it with {} -g",
                    own.name, own.otherMpi->soname, own.otherMpi->mpi, own.otherMpi->compiler));
  }
  if (!takesOnlyHandles(other.name)) refuseMix(own, other, "whose handles and constants differ");
  const std::vector<std::string> names = DebugInfo(own.path).dynamicNames();
  for (const std::string& name : names) {
    if (returnsHandle(name)) refuseMix(own, other, "so it cannot use the handles that " + name + " returns");
    if (startsWithAny(name, {"PMPI_", "pmpi_"}))
      refuseMix(own, other, "whose calls its profiling layer cannot take");
  }
  const auto isMpiName = [](const std::string& name) { return startsWithAny(name, {"MPI_", "mpi_"}); };
  if (std::ranges::any_of(names, isMpiName) && std::ranges::count(names, "MPISIM_MPI") == 0)
    throw Refusal(own.name + " was linked by an earlier mpisim; link it again to use it with " + other.name);
}

void requireCompatible(const std::vector<Part>& parts) {
  for (const Part& other : parts) {
    if (other.otherMpi == nullptr) continue;
    for (const Part& part : parts) {
      if (part.usesMpisim) requireCompatible(part, other);
      if (part.otherMpi == nullptr || part.otherMpi->mpi == other.otherMpi->mpi) continue;
      throw Refusal(
          fmt::format("{} was built for {} and {} for {}, which cannot work together; use builds for one MPI",
                      other.name, other.otherMpi->mpi, part.name, part.otherMpi->mpi));
    }
  }
}

// Whether the tree of mpisim that the file was linked with has been moved or removed since.
bool hasLostRuntime(const Part& part) {
  // The search path is among these names.
  for (const std::string& name : DebugInfo(part.path).dynamicNames()) {
    for (const std::string_view folder : split(name, ":")) {
      if (folder.ends_with("/mpisim") && pathExists(std::string(folder) + "/libmpisim.so")) return false;
    }
  }
  return true;
}

std::string inFrontOf(const char* variable, const std::string& value) {
  const char* old = std::getenv(variable);
  return fmt::format("{}={}{}{}", variable, value, old != nullptr ? ":" : "", old != nullptr ? old : "");
}

}  // namespace

// LD_PRELOAD cannot hold a path with a space, so the redirecting library finds the file.
std::vector<std::string> environmentForAnyProgram() {
  return {inFrontOf("LD_PRELOAD", "libmpisim.so"), inFrontOf("LD_AUDIT", redirector())};
}

MpiLinkage inspectMpiLinkage(const std::string& path, const std::string& name) {
  std::vector<Part> parts = {Part(name, path)};
  if (parts[0].needsMore) addLibraries(parts);
  requireCompatible(parts);
  MpiLinkage linkage{.linksMpi = std::ranges::any_of(parts, &Part::usesMpi),
                     .librariesUseMpi = std::ranges::any_of(std::span(parts).subspan(1), &Part::usesMpi)};
  linkage.isPrebuilt = linkage.linksMpi && !parts[0].usesMpisim;
  const auto isForeign = [](const Part& part) { return part.usesMpi && !part.usesMpisim; };
  if (!parts[0].usesMpisim || parts[0].hidesOpenMp || std::ranges::any_of(parts, isForeign) ||
      hasLostRuntime(parts[0]))
    linkage.environment = environmentForAnyProgram();
  return linkage;
}

}  // namespace mpisim

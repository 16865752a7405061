#include "debuginfo/symbolizer.hpp"

#include <cxxabi.h>
#include <dwarf.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "debuginfo/debug_info.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// Code of the C and C++ libraries that ends up in an executable.
constexpr std::array kLibrarySymbols = {"_start", "_ZSt", "_ZNSt", "_ZNKSt", "_ZN9__gnu_cxx"};

bool isUsers(const std::string& path) {
  for (const char* folder : {"/usr/include/", "/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/"}) {
    if (path.starts_with(folder)) return false;
  }
  return std::ranges::none_of(std::array{"/lib/mpisim/", "/include/c++/", "/include/boost/",
                                         "/include/mpicxx.h", "/lib/python3", "/site-packages/"},
                              [&](const char* part) { return path.find(part) != std::string::npos; });
}

// "Grid::exchange" for a C++ function, or else `plainName`.
std::string readableName(const std::string& symbol, const std::string& plainName) {
  if (!symbol.starts_with("_Z")) return plainName;
  const std::unique_ptr<char, void (*)(void*)> full(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!full) return plainName;
  const std::string name = full.get();
  // Names with templates, lambdas or return types in them help nobody.
  const std::string qualified = name.substr(0, name.find('('));
  const bool simple = !qualified.empty() && qualified.find_first_of("< {") == std::string::npos;
  return simple && (symbol == plainName || qualified.ends_with(plainName)) ? qualified : plainName;
}

std::string sourcePath(Dwarf_Die unit, const char* name) {
  return name == nullptr ? "" : absolutePath(joinPaths(textAttribute(unit, DW_AT_comp_dir), name));
}

SourceLine callerOf(Dwarf_Die inlined, Dwarf_Die unit) {
  Dwarf_Files* files = nullptr;
  const auto file = numberAttribute(inlined, DW_AT_call_file);
  if (!file || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return {sourcePath(unit, dwarf_filesrc(files, *file, nullptr, nullptr)),
          static_cast<int>(numberAttribute(inlined, DW_AT_call_line).value_or(0)),
          static_cast<int>(numberAttribute(inlined, DW_AT_call_column).value_or(0))};
}

std::vector<SourceLine> framesIn(DebugInfo& info, const std::string& path, Address address) {
  std::optional<Dwarf_Die> unit = info.unitAt(address);
  Dwarf_Line* row = unit ? dwarf_getsrc_die(&*unit, address) : nullptr;
  if (row == nullptr) {
    const std::string symbol = info.symbolAt(address);
    const auto isLibrary = [&symbol](const char* prefix) { return symbol.starts_with(prefix); };
    if (std::any_of(kLibrarySymbols.begin(), kLibrarySymbols.end(), isLibrary)) return {};
    return {{fileNameOf(path), 0, 0, readableName(symbol, symbol)}};
  }
  SourceLine frame{sourcePath(*unit, dwarf_linesrc(row, nullptr, nullptr))};
  dwarf_lineno(row, &frame.line);
  dwarf_linecol(row, &frame.column);

  std::vector<SourceLine> frames;
  const auto keep = [&frames](SourceLine found) {
    if (found.file.empty() || !isUsers(found.file)) return;
    found.file = displayPath(found.file);
    frames.push_back(std::move(found));
  };
  std::vector<Dwarf_Die> scopes = info.scopesAt(address);
  if (scopes.empty()) keep(frame);
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    const int tag = dwarf_tag(&*scope);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) continue;
    frame.function =
        readableName(textAttribute(*scope, DW_AT_linkage_name), textAttribute(*scope, DW_AT_name));
    if (frame.function == "MAIN__") frame.function = "the main program";
    // Fortran compilers put a main of their own around the program.
    if (!isFortran(*unit) || frame.function != "main" || dwarf_hasattr(&*scope, DW_AT_external) == 0)
      keep(frame);
    frame = callerOf(*scope, *unit);
  }
  return frames;
}

}  // namespace

const std::vector<std::string>& SourceFiles::lines(const std::string& file) {
  const auto [place, isNew] = files_.try_emplace(file);
  if (!isNew || !isRegularFile(file)) return place->second;
  try {
    const std::string text = readFile(file);
    for (const std::string_view line : linesOf(text)) place->second.emplace_back(line);
  } catch (const Refusal&) {
    // The report stands without its excerpts.
  }
  return place->second;
}

Symbolizer::Symbolizer(const std::vector<Module>& modules) {
  for (const Module& module : modules) {
    // The executable comes first, and is the user's wherever it is installed.
    const bool isProgram = &module == modules.data() && fileNameOf(module.path) != "mpisim-worker";
    if (!module.lines.empty()) {
      scripts_.push_back(module);
    } else if (isProgram || isUsers(module.path)) {
      files_.push_back({module, nullptr});
    }
  }
}

Symbolizer::~Symbolizer() = default;

Symbolizer::LoadedFile* Symbolizer::fileAt(Address address) {
  for (LoadedFile& file : files_) {
    if (!file.info) file.info = std::make_unique<DebugInfo>(file.module.path);
    if (file.info->contains(address - file.module.bias)) return &file;
  }
  return nullptr;
}

std::optional<std::vector<SourceLine>> Symbolizer::scriptFramesAt(Address site) const {
  constexpr std::size_t kMostFrames = 1000;
  std::optional<std::vector<SourceLine>> frames;
  std::vector<SourceLine> others;
  for (std::size_t depth = 0; depth < kMostFrames; ++depth) {
    const auto holdsSite = [&](const Module& script) {
      return site - script.siteOfLine(0) < script.lines.size();
    };
    const auto script = std::ranges::find_if(scripts_, holdsSite);
    if (script == scripts_.end()) break;
    const ScriptLine& line = script->lines[site - script->siteOfLine(0)];
    if (!frames) frames.emplace();
    const std::string file = script->path.starts_with('<') ? script->path : displayPath(script->path);
    (isUsers(script->path) ? *frames : others).push_back({file, line.line, line.column, line.function});
    site = line.caller;
  }
  // An installed program is all that there is to show.
  return frames && frames->empty() ? others : frames;
}

const std::vector<SourceLine>& Symbolizer::framesAt(Address returnAddress) {
  const auto [place, isNew] = frames_.try_emplace(returnAddress);
  const Address call = returnAddress - 1;
  if (auto frames = isNew ? scriptFramesAt(returnAddress) : std::nullopt)
    return place->second = std::move(*frames);
  if (LoadedFile* file = isNew && returnAddress != 0 ? fileAt(call) : nullptr) {
    place->second = framesIn(*file->info, file->module.path, call - file->module.bias);
  }
  return place->second;
}

std::vector<SourceLine> Symbolizer::stack(const std::vector<Address>& returnAddresses) {
  std::vector<SourceLine> frames;
  for (const Address address : returnAddresses) {
    const std::vector<SourceLine>& found = framesAt(address);
    frames.insert(frames.end(), found.begin(), found.end());
  }
  const auto lacksLine = [](const SourceLine& frame) { return frame.line == 0; };
  if (!std::all_of(frames.begin(), frames.end(), lacksLine)) std::erase_if(frames, lacksLine);
  return frames;
}

SourceLine Symbolizer::lineOf(Address returnAddress) {
  const std::vector<SourceLine>& frames = framesAt(returnAddress);
  return frames.empty() ? SourceLine{} : frames.front();
}

bool Symbolizer::isUsersCode(Address returnAddress) {
  const SourceLine where = lineOf(returnAddress);
  return where.line != 0 || (!where.file.empty() && fileAt(returnAddress - 1) == files_.data());
}

}  // namespace mpisim

// The command lines that build a program for mpisim.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "toolchain/layout.hpp"
#include "toolchain/words.hpp"

namespace mpisim::toolchain {

enum class Language : std::uint8_t { C, Cxx, Fortran };

// By the file's extension. Nothing if it is not a source file.
std::optional<Language> languageOf(std::string_view path);

// The compiler, then the user's `arguments` among mpisim's own. Throws Refusal.
Words compilerCommand(Language language, const Words& arguments,
                      const Layout& layout = Layout::ofRunningProgram());

// Whether the source with this text needs -fopenmp.
bool usesOpenMp(std::string_view text);

// Builds one source file that was given in place of an executable. `text` is its content.
Words buildCommand(Language language, const std::string& source, std::string_view text,
                   const std::string& executable, const Layout& layout = Layout::ofRunningProgram());

// All that `mpicc` does: answers -show and its relatives and returns 0, or replaces this process
// with the compiler. Throws Refusal.
int runWrapper(Language language, const Words& arguments);

}  // namespace mpisim::toolchain

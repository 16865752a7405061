// The languages of scenarios and exercises: those that mpisim compiles, and Python.
#pragma once

#include <array>
#include <string>

#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {

constexpr const char* kPython = "python";
// The compiled ones are in the order of toolchain::Language.
constexpr std::array kLanguageNames = {"c", "c++", "fortran", kPython};

// Empty if it is no source file.
inline std::string languageNameOf(const std::string& path) {
  if (isScript(path)) return kPython;
  const auto language = toolchain::languageOf(path);
  return language ? kLanguageNames.at(static_cast<std::size_t>(*language)) : "";
}

inline bool isSource(const std::string& path) { return !languageNameOf(path).empty(); }

}  // namespace mpisim

// The files that a command writes for the user. None of them replaces anything but an empty file or an
// earlier output of its own kind, and each is written whole or not at all. All of this throws Refusal.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "cli/output_kinds.hpp"

namespace mpisim {

struct OutputFile {
  std::string origin;  // the option or command that asks for it, such as "--json"
  OutputKind kind;
  std::string path;  // empty if it is not wanted; "-" is standard output
  bool makesFolders = false;

  bool wanted() const { return !path.empty(); }
  void write(std::string_view content) const;
  void stream(const std::function<void(std::ostream&)>& produce) const;
};

// Call before any work is done. Refuses an output that cannot be written, that would replace what it must
// not, or that is the same file as another output or an input. Inputs that are no files are passed over.
void checkOutputs(const std::vector<OutputFile>& outputs, const std::vector<std::string>& inputs,
                  const std::string& scheduleFolder = "");

void writeStandardOutput(std::string_view content);

}  // namespace mpisim

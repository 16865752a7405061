// Turns the worker's addresses into places in the user's source. Files are opened when first needed.
#pragma once

#include <map>
#include <memory>

#include "simcore/job/outcome.hpp"

namespace mpisim {

class DebugInfo;

struct SourceLine {
  std::string file;  // as displayPath gives it; the executable's name where there is no debug information
  int line = 0;      // 0 where there is no debug information
  int column = 0;
  std::string function;

  bool operator==(const SourceLine&) const = default;
};

// What a script does at a site.
struct ScriptCall {
  std::string callee;  // as written, such as "comm.recv"; empty if that is not known
  bool isEnd = false;  // it has run to its end
};

// The text of source files.
class SourceFiles {
 public:
  // Line 1 first. Empty if the file cannot be read.
  const std::vector<std::string>& lines(const std::string& file);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

class Symbolizer {
 public:
  explicit Symbolizer(const std::vector<Module>& modules);
  ~Symbolizer();
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;

  // The user's frames for these return addresses, innermost first: with inlined calls, and without the
  // frames of the system's and mpisim's libraries and headers.
  std::vector<SourceLine> stack(const std::vector<Address>& returnAddresses);
  // The innermost of those for one return address; all empty if there is none.
  SourceLine lineOf(Address returnAddress);
  // Whether it has a line of the user's or, lacking any, lies in the executable.
  bool isUsersCode(Address returnAddress);

  // For the line that lineOf gives. Nothing unless that is in a script.
  std::optional<ScriptCall> scriptCallAt(Address site);

  // One of the user's files and where it is loaded.
  struct LoadedFile {
    Module module;
    std::unique_ptr<DebugInfo> info;
  };
  // Null if the address lies in none.
  LoadedFile* fileAt(Address address);

 private:
  const std::vector<SourceLine>& framesAt(Address returnAddress);
  std::optional<std::vector<SourceLine>> scriptFramesAt(Address site) const;

  std::vector<LoadedFile> files_;
  std::vector<Module> scripts_;
  SourceFiles scriptTexts_;
  std::map<Address, std::vector<SourceLine>> frames_;
};

}  // namespace mpisim

// The command's side of simcore/job/questions.hpp: what the worker asks about the program's source.
#pragma once

#include "debuginfo/debug_info.hpp"
#include "debuginfo/symbolizer.hpp"
#include "simcore/link/questions.hpp"

namespace mpisim {

class Answers {
 public:
  explicit Answers(const std::vector<Module>& modules) : symbolizer_(modules) {}

  // Both are encoded. The reply is empty where nothing is known.
  std::string to(std::string_view question);

 private:
  struct StaticVariable {
    Address begin = 0;
    Address end = 0;
    Dwarf_Die entry;
  };

  struct CallSite {
    Symbolizer::LoadedFile* file = nullptr;
    Address call = 0;  // without the file's bias
    Dwarf_Die unit;
    std::vector<Dwarf_Die> scopes;  // not empty
  };

  std::optional<CallSite> callSiteAt(Address returnAddress);
  const std::vector<StaticVariable>& staticsOf(Symbolizer::LoadedFile& file);
  Layouts frameAt(Address returnAddress);
  bool computesSourceAt(Address returnAddress);
  std::vector<WrittenCall> fortranCallsAt(Address returnAddress);
  Layouts globalAt(Address address);

  Symbolizer symbolizer_;
  SourceFiles sources_;
  std::map<const Symbolizer::LoadedFile*, std::vector<StaticVariable>> statics_;
};

}  // namespace mpisim

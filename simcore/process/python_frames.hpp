// Where a Python program stands, from the interpreter that this process happens to be.
#pragma once

#include <map>
#include <memory>

#include "simcore/ranks/crash.hpp"
#include "simcore/relay/engine_link.hpp"

namespace mpisim::own_process {

struct PythonFunctions;
struct PythonObject;

// All must be called as the rank, at points that its answers alone decide: looking makes objects.
class PythonFrames {
 public:
  // Null unless this process has CPython 3.9 or later in it.
  static PythonFrames* find(relay::EngineLink& link);

  // The site of the innermost line, which names its callers. 0 while no Python code runs.
  Address currentSite();
  // Before the interpreter starts. An exception that nothing catches then ends the rank at once.
  void followInterpreter(void (*report)(CrashCause cause, std::string_view detail, Address site));

 private:
  PythonFrames(const PythonFunctions& functions, relay::EngineLink& link) : py_(functions), link_(link) {}

  Address siteOfFrame(PythonObject* frame, int depth);
  Address siteIn(PythonObject* frame, int instruction, int line, Address caller);
  void reportException(PythonObject* arguments);
  std::string textOf(PythonObject* object) const;
  std::string attributeText(PythonObject* object, const char* name) const;
  int attributeNumber(PythonObject* object, const char* name) const;

  const PythonFunctions& py_;
  relay::EngineLink& link_;
  std::map<std::tuple<PythonObject*, int, Address>, Address> sites_;  // by code, instruction and caller
  void (*report_)(CrashCause, std::string_view, Address) = nullptr;
};

}  // namespace mpisim::own_process

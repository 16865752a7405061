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

  // The site of the innermost line, which names its callers; later that of the script's end. Otherwise 0.
  Address currentSite();
  // Before the interpreter starts. An exception that nothing catches then ends the rank at once.
  void followInterpreter(void (*report)(CrashCause cause, std::string_view detail, Address site));
  // False in a program that only embeds the interpreter.
  bool hasScript() const { return hasScript_; }
  bool isInterpreterAlive() const;
  void noteRejection(const Finding& finding);

 private:
  PythonFrames(const PythonFunctions& functions, relay::EngineLink& link) : py_(functions), link_(link) {}

  void beginScript();
  Address siteOfRunningCode();
  Address siteOfEnd();
  Address siteOfFrame(PythonObject* frame, int depth);
  Address siteIn(PythonObject* frame, int instruction, int line, Address caller);
  void reportException(PythonObject* arguments);
  std::string textOf(PythonObject* object) const;
  std::string attributeText(PythonObject* object, const char* name) const;
  int attributeNumber(PythonObject* object, const char* name) const;

  const PythonFunctions& py_;
  relay::EngineLink& link_;
  std::map<std::tuple<PythonObject*, int, Address>, Address> sites_;  // by code, instruction and caller
  std::map<Address, ScriptLine> lines_;
  void (*report_)(CrashCause, std::string_view, Address) = nullptr;
  bool hasScript_ = false;
  std::string script_;
  Address exitSite_ = 0;                   // of sys.exit, unless the script has been seen elsewhere since
  std::map<Address, Finding> rejections_;  // the latest of each call
};

}  // namespace mpisim::own_process

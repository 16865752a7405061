#include "simcore/process/python_frames.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstring>

#include "simcore/base/engine_scope.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/process/python_clock.hpp"
#include "simcore/process/python_interface.hpp"
#include "simcore/process/python_wrappers.hpp"
#include "simcore/process/stopwatch.hpp"
#include "simcore/protocol/port.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim::own_process {
namespace {

constexpr int kMostFrames = 48;

// What follows the word assert, up to a message or comment.
std::string conditionAt(const std::string& file, int line) {
  const std::string text = isRegularFile(file) ? readFile(file) : "";
  const std::vector<std::string_view> lines = linesOf(text);
  const std::string_view source = line >= 1 && line <= std::ssize(lines) ? lines[line - 1] : "";
  const std::size_t word = source.find("assert");
  if (word == std::string_view::npos) return {};
  const std::string_view rest = source.substr(word + std::strlen("assert"));
  std::size_t end = 0;
  for (int depth = 0, quote = 0; end < rest.size(); ++end) {
    const char next = rest[end];
    if (quote != 0 || next == '"' || next == '\'') {
      quote = quote == 0 ? next : next == quote ? 0 : quote;
    } else if (next == '#' || (next == ',' && depth == 0)) {
      break;
    } else {
      depth += (std::strchr("([{", next) != nullptr ? 1 : 0) - (std::strchr(")]}", next) != nullptr ? 1 : 0);
    }
  }
  return std::string(trimmed(rest.substr(0, end)));
}

}  // namespace

// Each is part of CPython's public interface.
struct PythonFunctions {
  using Object = PythonObject;
  using AuditHook = int (*)(const char* event, Object* arguments, void* data);

  int (*isInitialized)() = Named{"Py_IsInitialized"};
  void* (*ownThread)() = Named{"PyGILState_GetThisThreadState"};
  int (*lock)() = Named{"PyGILState_Ensure"};
  void (*unlock)(int) = Named{"PyGILState_Release"};
  Object* (*frameOf)(void* thread) = Named{"PyThreadState_GetFrame"};
  Object* (*callerOf)(Object* frame) = Named{"PyFrame_GetBack"};
  Object* (*codeOf)(Object* frame) = Named{"PyFrame_GetCode"};
  int (*lineOf)(Object* frame) = Named{"PyFrame_GetLineNumber"};
  void (*release)(Object*) = Named{"Py_DecRef"};
  Object* (*attribute)(Object*, const char*) = Named{"PyObject_GetAttrString"};
  Object* (*asText)(Object*) = Named{"PyObject_Str"};
  const char* (*asUtf8)(Object*) = Named{"PyUnicode_AsUTF8"};
  long (*asNumber)(Object*) = Named{"PyLong_AsLong"};
  Object* (*item)(Object* tuple, ssize_t) = Named{"PyTuple_GetItem"};
  Object* (*listItem)(Object*, ssize_t) = Named{"PyList_GetItem"};
  Object* (*ofSystem)(const char*) = Named{"PySys_GetObject"};
  void (*takeError)(Object**, Object**, Object**) = Named{"PyErr_Fetch"};
  void (*putError)(Object*, Object*, Object*) = Named{"PyErr_Restore"};
  void (*clearError)() = Named{"PyErr_Clear"};
  int (*addAuditHook)(AuditHook, void* data) = Named{"PySys_AddAuditHook"};
  // These two since 3.11.
  int (*instructionOf)(Object* frame) = Named{"PyFrame_GetLasti"};
  int (*locate)(Object* code, int instruction, int*, int*, int*, int*) = Named{"PyCode_Addr2Location"};
};

PythonFrames* PythonFrames::find(relay::EngineLink& link) {
  if (dlsym(RTLD_DEFAULT, "PyFrame_GetBack") == nullptr) {
    dlerror();
    return nullptr;
  }
  static const PythonFunctions kFunctions;
  dlerror();
  return new PythonFrames(kFunctions, link);
}

std::string PythonFrames::textOf(PythonObject* object) const {
  PythonObject* text = object != nullptr ? py_.asText(object) : nullptr;
  const char* bytes = text != nullptr ? py_.asUtf8(text) : nullptr;
  std::string copy = bytes != nullptr ? bytes : "";
  py_.release(text);
  py_.clearError();
  return copy;
}

std::string PythonFrames::attributeText(PythonObject* object, const char* name) const {
  PythonObject* value = py_.attribute(object, name);
  std::string text = textOf(value);
  py_.release(value);
  return text;
}

int PythonFrames::attributeNumber(PythonObject* object, const char* name) const {
  return std::atoi(attributeText(object, name).c_str());
}

Address PythonFrames::siteIn(PythonObject* frame, int instruction, int line, Address caller) {
  PythonObject* code = py_.codeOf(frame);
  const std::tuple key(code, py_.locate != nullptr ? instruction : line, caller);
  if (const auto known = sites_.find(key); known != sites_.end()) {
    py_.release(code);
    return known->second;
  }
  // The reference is kept, so that no other code gets its address.
  const std::string file = attributeText(code, "co_filename");
  ScriptLine place{.line = line, .function = attributeText(code, "co_name"), .caller = caller};
  if (place.function == "<module>") place.function.clear();
  if (py_.locate != nullptr && instruction >= 0) {
    py_.locate(code, instruction, &place.line, &place.column, &place.endLine, &place.endColumn);
    ++place.column;
    ++place.endColumn;
  }
  const EngineScope scope;
  // Such as <frozen importlib._bootstrap>.
  if (file.starts_with("<frozen")) return sites_[key] = caller;
  // Until Python 3.12, a comprehension is a function of its own.
  if (const auto outer = lines_.find(caller);
      outer != lines_.end() && isOneOf(place.function, {"<listcomp>", "<dictcomp>", "<setcomp>"})) {
    place.function = outer->second.function;
    place.caller = outer->second.caller;
  }
  const Address site = link_.lookUp<&relay::LookupService::placeScriptLine>(
      file.starts_with('<') ? file : absolutePath(file), place);
  lines_[site] = place;
  return sites_[key] = site;
}

Address PythonFrames::siteOfFrame(PythonObject* frame, int depth) {
  if (frame == nullptr) return 0;
  const Address caller = depth < kMostFrames ? siteOfFrame(py_.callerOf(frame), depth + 1) : 0;
  const bool hasColumns = py_.locate != nullptr;
  const Address site =
      siteIn(frame, hasColumns ? py_.instructionOf(frame) : -1, hasColumns ? 0 : py_.lineOf(frame), caller);
  py_.release(frame);
  return site;
}

bool PythonFrames::isInterpreterAlive() const { return py_.isInitialized() != 0; }

Address PythonFrames::currentSite() {
  if (const Address site = siteOfRunningCode()) {
    exitSite_ = 0;
    return site;
  }
  const bool isOtherThread = isInterpreterAlive() && py_.ownThread() == nullptr;
  return script_.empty() || isOtherThread ? 0 : siteOfEnd();
}

Address PythonFrames::siteOfEnd() {
  if (exitSite_ != 0) return exitSite_;
  const EngineScope scope;
  const auto [end, isNew] = sites_.try_emplace({nullptr, 0, 0});
  if (isNew) end->second = link_.lookUp<&relay::LookupService::placeScriptLine>(script_, ScriptLine{});
  return end->second;
}

void PythonFrames::noteRejection(const Finding& finding) {
  const Address site = siteOfRunningCode();
  const EngineScope scope;
  rejections_[site] = finding;
}

Address PythonFrames::siteOfRunningCode() {
  void* thread = isInterpreterAlive() ? py_.ownThread() : nullptr;
  if (thread == nullptr) return 0;
  const int callersError = errno;
  const int held = py_.lock();
  std::array<PythonObject*, 3> error{};
  py_.takeError(&error[0], &error[1], &error[2]);
  const Address site = siteOfFrame(py_.frameOf(thread), 0);
  // mpi4py's launcher has put the script in argv by now.
  if (hasScript_ && script_.empty() && site != 0) {
    const std::string name = textOf(py_.listItem(py_.ofSystem("argv"), 0));
    (EngineScope(), script_ = name == "-c" ? "<string>" : name.size() < 2 ? "<stdin>" : absolutePath(name));
  }
  py_.putError(error[0], error[1], error[2]);
  py_.unlock(held);
  errno = callersError;
  return site;
}

// The arguments are the hook, the exception's type, the exception and its traceback.
void PythonFrames::reportException(PythonObject* arguments) {
  Address site = 0;
  std::string file;
  int line = 0;
  PythonObject* entry = py_.item(arguments, 3);
  for (PythonObject* frame = nullptr;
       entry != nullptr && (frame = py_.attribute(entry, "tb_frame")) != nullptr;
       entry = py_.attribute(entry, "tb_next")) {
    // Compiled extensions add frames that have no source here.
    const std::string name = attributeText(py_.codeOf(frame), "co_filename");
    if (name.ends_with(".pyx") || name.ends_with(".pxi")) continue;
    file = name;
    line = attributeNumber(entry, "tb_lineno");
    site = siteIn(frame, attributeNumber(entry, "tb_lasti"), line, site);
  }
  py_.clearError();
  PythonObject* exception = py_.item(arguments, 2);
  const bool isOfMpi = attributeText(py_.item(arguments, 1), "__module__") == "mpi4py.MPI";
  if (const auto rejection = rejections_.find(site);
      isOfMpi && rejection != rejections_.end() && speaksForRank())
    port::fail(rejection->second);
  const std::string type = (isOfMpi ? "MPI." : "") + attributeText(py_.item(arguments, 1), "__name__");
  const std::string text = textOf(exception);
  if (site == 0 && attributeNumber(exception, "lineno") > 0) {
    // A script that does not compile has no frames.
    const std::string script = attributeText(exception, "filename");
    const ScriptLine place{attributeNumber(exception, "lineno"), attributeNumber(exception, "offset")};
    site = (EngineScope(), link_.lookUp<&relay::LookupService::placeScriptLine>(absolutePath(script), place));
  }
  const EngineScope scope;
  const std::string condition = type == "AssertionError" ? conditionAt(file, line) : "";
  if (!condition.empty())
    report_(CrashCause::Assertion, text.empty() ? condition : condition + ", " + text, site);
  report_(CrashCause::Exception, fmt::format("an uncaught {}{}{}", type, text.empty() ? "" : ": ", text),
          site);
}

void PythonFrames::beginScript() {
  static PythonFrames* const kOnly = this;
  if (std::exchange(hasScript_, true)) return;
  watchPythonExits([] { kOnly->exitSite_ = kOnly->siteOfRunningCode(); });
  if (!stopwatch.isWanted()) return;
  leaveOutPythonsOwnWork();
  if (stopwatch.isHeld()) stopwatch.release();
  stopwatch.dropStep();
}

void PythonFrames::followInterpreter(void (*report)(CrashCause, std::string_view, Address)) {
  report_ = report;
  findInterpreterCode();
  // A program that only embeds the interpreter starts no script.
  if (stopwatch.isWanted() && std::string_view(program_invocation_short_name).starts_with("python"))
    stopwatch.hold();
  py_.addAuditHook(
      [](const char* event, PythonObject* arguments, void* self) {
        static bool hasImported = false;
        const bool imports = std::strcmp(event, "import") == 0;
        if (imports && !std::exchange(hasImported, true)) watchPythonClocks();
        const PythonFunctions& py = static_cast<PythonFrames*>(self)->py_;
        const char* module = imports ? py.asUtf8(py.item(arguments, 0)) : "";
        if (module == nullptr) py.clearError();
        notePythonEvent(module != nullptr ? module : "");
        if (isOneOf(event,
                    {"cpython.run_file", "cpython.run_module", "cpython.run_command", "cpython.run_stdin"}))
          static_cast<PythonFrames*>(self)->beginScript();
        if (std::strcmp(event, "sys.excepthook") == 0)
          static_cast<PythonFrames*>(self)->reportException(arguments);
        return 0;
      },
      this);
}

}  // namespace mpisim::own_process

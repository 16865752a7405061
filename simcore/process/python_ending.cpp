#include "simcore/process/python_ending.hpp"

#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <cstring>

#include "simcore/base/engine_scope.hpp"
#include "simcore/process/copies.hpp"
#include "simcore/process/python_interface.hpp"
#include "simcore/ranks/program_layout.hpp"
#include "simcore/ranks/unwinding.hpp"
#include "support/text.hpp"

namespace mpisim::own_process {
namespace {

struct EndingFunctions {
  using Object = PythonObject;

  int (*addAuditHook)(int (*)(const char*, Object*, void*), void*) = Named{"PySys_AddAuditHook"};
  Object* (*import)(const char*) = Named{"PyImport_ImportModule"};
  Object* (*call)(Object*, const char* method, const char* format, ...) = Named{"PyObject_CallMethod"};
  Object* (*wrap)(MethodDefinition*, Object*, Object*) = Named{"PyCFunction_NewEx"};
  Object* (*build)(const char* format, ...) = Named{"Py_BuildValue"};
  void (*clearError)() = Named{"PyErr_Clear"};
  Object* (*compile)(const char*, const char*, int) = Named{"Py_CompileString"};
  Object* (*evaluate)(Object* code, Object* globals, Object* locals) = Named{"PyEval_EvalCode"};
  int (*isTrue)(Object*) = Named{"PyObject_IsTrue"};
  Object* (*findModule)(const char*) = Named{"PyImport_AddModule"};
  int (*hasAttribute)(Object*, const char*) = Named{"PyObject_HasAttrString"};
  void (*exit)(int) = Named{"Py_Exit"};
};
const EndingFunctions* endingFunctions = nullptr;

// What the interpreter and mpi4py would do. Its name is of the kind that reports leave out.
constexpr const char* kLastSteps =
    R"((lambda sys, MPI: MPI is not None and sys.modules['mpi4py'].rc.finalize is None
    and MPI.Is_initialized() and (sys.stdout.flush(), sys.stderr.flush(), MPI.Is_finalized() or MPI.Finalize())
)(__import__('sys'), __import__('sys').modules.get('mpi4py.MPI')))";
PythonObject* lastSteps = nullptr;

bool freeingMatters = false;
Range firstCallerOfMpi;

// With sys.exit, the status is not known here. The interpreter takes a script's name away once it has
// returned.
bool scriptHasReturned() {
  const EndingFunctions& py = *endingFunctions;
  if (py.hasAttribute(py.findModule("__main__"), "__file__") != 0) return false;
  const EngineScope scope;
  return std::ranges::none_of(unwindStack(), [&](Address address) {
    return _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(address)) ==
           reinterpret_cast<void*>(py.exit);
  });
}

bool hasOpenFiles() {
  const EngineScope scope;
  const std::optional<OpenFiles> files = OpenFiles::ofThisProcess();
  return !files || files->hasStoredFile();
}

// The last of the script's exit handlers.
void* endIfNothingMatters(void* /*module*/, void* /*argument*/) {
  if (!freeingMatters && scriptHasReturned() && !hasOpenFiles()) {
    PythonObject* names = endingFunctions->build("{}");
    PythonObject* ended = endingFunctions->evaluate(lastSteps, names, names);
    if (ended != nullptr && endingFunctions->isTrue(ended) == 1) _exit(0);
    endingFunctions->clearError();
  }
  return endingFunctions->build("");
}

void registerEnding() {
  constexpr int kTakesNothing = 4;    // METH_NOARGS
  constexpr int kAnExpression = 258;  // Py_eval_input
  static MethodDefinition handler{"end_under_mpisim", endIfNothingMatters, kTakesNothing, nullptr};
  lastSteps = endingFunctions->compile(kLastSteps, "<frozen mpisim>", kAnExpression);
  PythonObject* handlers = lastSteps != nullptr ? endingFunctions->import("atexit") : nullptr;
  if (handlers != nullptr)
    endingFunctions->call(handlers, "register", "O", endingFunctions->wrap(&handler, nullptr, nullptr));
  endingFunctions->clearError();
}

int onAudit(const char* event, PythonObject* /*arguments*/, void* /*data*/) {
  if (std::strcmp(event, "cpython.run_file") == 0) registerEnding();
  return 0;
}

}  // namespace

void shortenPythonEnding() {
  static const EndingFunctions kFunctions;
  endingFunctions = &kFunctions;
  endingFunctions->addAuditHook(onAudit, nullptr);
}

// An object's last words are in __del__, in a weak reference's callback, or in a generator that is closed.
void noteFinalisers(const PythonSource& source) {
  const std::string_view text = source.text;
  if (source.isPackage && !containsAny(text, {"mpi4py", "MPI."})) return;
  freeingMatters = freeingMatters || !source.isKnown || containsAny(text, {"__del__", "weakref"}) ||
                   (contains(text, "yield") && containsAny(text, {"finally", "with ", "except"}));
}

void noteCallerOfMpi(Address returnAddress) {
  if (firstCallerOfMpi.size() == 0) firstCallerOfMpi = codeAround(returnAddress);
  freeingMatters = freeingMatters || !firstCallerOfMpi.contains(returnAddress);
}

}  // namespace mpisim::own_process

#include "simcore/process/python_wrappers.hpp"

#include "simcore/base/engine_scope.hpp"
#include "simcore/process/python_interface.hpp"
#include "simcore/process/stopwatch.hpp"
#include "support/files.hpp"

namespace mpisim::own_process {
namespace {

struct WrappingFunctions {
  using Object = PythonObject;

  Object* (*import)(const char*) = Named{"PyImport_ImportModule"};
  Object* (*attribute)(Object*, const char*) = Named{"PyObject_GetAttrString"};
  int (*setAttribute)(Object*, const char*, Object*) = Named{"PyObject_SetAttrString"};
  Object* (*makeFunction)(MethodDefinition*, Object* self, Object*) = Named{"PyCFunction_NewEx"};
  Object* (*call)(Object*, Object* arguments, Object* keywords) = Named{"PyObject_Call"};
  Object* (*callMethod)(Object*, const char* method, const char* format, ...) = Named{"PyObject_CallMethod"};
  Object* (*build)(const char* format, ...) = Named{"Py_BuildValue"};
  Object* (*ofSystem)(const char*) = Named{"PySys_GetObject"};
  Object* (*tupleItem)(Object*, ssize_t) = Named{"PyTuple_GetItem"};
  Object* (*listItem)(Object*, ssize_t) = Named{"PyList_GetItem"};
  const char* (*asUtf8)(Object*) = Named{"PyUnicode_AsUTF8"};
  void (*clearError)() = Named{"PyErr_Clear"};
};

const WrappingFunctions& interpreter() {
  static const WrappingFunctions kFunctions;
  return kFunctions;
}

using Wrapper = PythonObject* (*)(PythonObject* original, PythonObject* arguments, PythonObject* keywords);

template <Wrapper kWrapper>
PythonObject* functionFor(const char* name, PythonObject* original) {
  constexpr int kTakesAnything = 3;  // METH_VARARGS | METH_KEYWORDS
  static MethodDefinition definition{
      name, reinterpret_cast<decltype(definition.function)>(reinterpret_cast<void (*)()>(kWrapper)),
      kTakesAnything, nullptr};
  return interpreter().makeFunction(&definition, original, nullptr);
}

template <Wrapper kWrapper>
void wrap(const char* moduleName, const char* name) {
  const WrappingFunctions& py = interpreter();
  PythonObject* module = py.import(moduleName);
  if (PythonObject* original = module != nullptr ? py.attribute(module, name) : nullptr)
    py.setAttribute(module, name, functionFor<kWrapper>(name, original));
  py.clearError();
}

void (*noteExit)() = nullptr;

PythonObject* notedExit(PythonObject* original, PythonObject* arguments, PythonObject* keywords) {
  noteExit();
  return interpreter().call(original, arguments, keywords);
}

std::string_view textOrNothing(PythonObject* object) {
  const char* text = object != nullptr ? interpreter().asUtf8(object) : nullptr;
  interpreter().clearError();
  return text != nullptr ? text : "";
}

// A relative import has no name. It counts as the import around it does.
bool isInstalled(std::string_view module) {
  const WrappingFunctions& py = interpreter();
  const std::string_view folder = textOrNothing(py.listItem(py.ofSystem("path"), 0));
  const EngineScope scope;
  const std::string path = joinPaths(std::string(folder), std::string(module.substr(0, module.find('.'))));
  return !module.empty() && !pathExists(path) && !pathExists(path + ".py");
}

PythonObject* untimedImport(PythonObject* original, PythonObject* arguments, PythonObject* keywords) {
  const bool holds = !stopwatch.isHeld() && isInstalled(textOrNothing(interpreter().tupleItem(arguments, 0)));
  if (holds) stopwatch.hold();
  PythonObject* module = interpreter().call(original, arguments, keywords);
  if (holds) stopwatch.release();
  return module;
}

PythonObject* stopTiming(PythonObject* /*original*/, PythonObject* /*arguments*/,
                         PythonObject* /*keywords*/) {
  stopwatch.hold();
  return interpreter().build("");
}

}  // namespace

void watchPythonExits(void (*note)()) {
  noteExit = note;
  wrap<notedExit>("sys", "exit");
  wrap<notedExit>("builtins", "exit");
  wrap<notedExit>("builtins", "quit");
}

void leaveOutPythonsOwnWork() {
  const WrappingFunctions& py = interpreter();
  // The first handler runs last.
  if (PythonObject* handlers = py.import("atexit"))
    py.callMethod(handlers, "register", "O", functionFor<stopTiming>("stop_timing", nullptr));
  wrap<untimedImport>("builtins", "__import__");
}

}  // namespace mpisim::own_process

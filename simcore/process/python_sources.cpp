#include "simcore/process/python_sources.hpp"

#include <cstring>

#include "simcore/base/engine_scope.hpp"
#include "simcore/process/python_interface.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpisim::own_process {
namespace {

struct SourceFunctions {
  using Object = PythonObject;

  int (*addAuditHook)(int (*)(const char*, Object*, void*), void*) = Named{"PySys_AddAuditHook"};
  Object* (*item)(Object*, ssize_t) = Named{"PyTuple_GetItem"};
  Object* (*attribute)(Object*, const char*) = Named{"PyObject_GetAttrString"};
  const char* (*asUtf8)(Object*) = Named{"PyUnicode_AsUTF8"};
  void (*release)(Object*) = Named{"Py_DecRef"};
  void (*clearError)() = Named{"PyErr_Clear"};
};
const SourceFunctions* sourceFunctions = nullptr;
void (*readSource)(const PythonSource&) = nullptr;

void readSourceFile(const char* name) {
  const EngineScope scope;
  if (name == nullptr) return readSource({.isKnown = false});
  const std::string file = name;
  const bool isPackage = contains(file, "-packages/");
  const bool isPythons = file.starts_with("<frozen") || (!isPackage && contains(file, "/lib/python3"));
  if (!isPythons && isRegularFile(file)) readSource({.text = readFile(file), .isPackage = isPackage});
}

int noteExecution(const char* event, PythonObject* arguments, void* /*data*/) {
  if (std::strcmp(event, "exec") != 0) return 0;
  const SourceFunctions& py = *sourceFunctions;
  PythonObject* name = py.attribute(py.item(arguments, 0), "co_filename");
  readSourceFile(name != nullptr ? py.asUtf8(name) : nullptr);
  py.release(name);
  py.clearError();
  return 0;
}

}  // namespace

void readPythonSources(void (*read)(const PythonSource&)) {
  static const SourceFunctions kFunctions;
  sourceFunctions = &kFunctions;
  readSource = read;
  kFunctions.addAuditHook(noteExecution, nullptr);
}

}  // namespace mpisim::own_process

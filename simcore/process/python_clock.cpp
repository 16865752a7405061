#include "simcore/process/python_clock.hpp"

#include <dlfcn.h>

#include <array>
#include <string_view>
#include <utility>

#include "simcore/process/python_interface.hpp"
#include "simcore/ranks/program_layout.hpp"
#include "support/text.hpp"

namespace mpisim::own_process {
namespace {

// These two are laid out as in CPython's stable interface.
struct ModuleDefinition {
  std::array<void*, 5> base;
  const char* name;
  const char* documentation;
  long size;
  MethodDefinition* methods;
};
struct BuiltInModule {
  const char* name;
  ModuleDefinition* (*define)();
};

constexpr std::array<std::string_view, 6> kClocks{"monotonic",       "monotonic_ns",  "perf_counter",
                                                  "perf_counter_ns", "clock_gettime", "clock_gettime_ns"};
constexpr int kTakesArray = 0x80;  // METH_FASTCALL, which none of them has up to Python 3.14

std::array<void* (*)(void*, void*), kClocks.size()> originalClocks;
Range interpreterCode;
bool scriptIsAsking = false;
bool nextDateIsUnused = false;

template <std::size_t kIndex>
void* readForScript(void* module, void* argument) {
  scriptIsAsking = true;
  void* const time = std::get<kIndex>(originalClocks)(module, argument);
  scriptIsAsking = false;
  return time;
}

template <std::size_t... kIndices>
bool wrapClocks(MethodDefinition* methods, std::index_sequence<kIndices...> /*all*/) {
  constexpr std::array kWrappers{readForScript<kIndices>...};
  std::size_t wrapped = 0;
  for (; methods->name != nullptr; ++methods) {
    for (std::size_t index = 0; index < kClocks.size(); ++index) {
      if (kClocks.at(index) != methods->name || (methods->flags & kTakesArray) != 0) continue;
      originalClocks.at(index) = std::exchange(methods->function, kWrappers.at(index));
      ++wrapped;
    }
  }
  return wrapped == kClocks.size();
}

}  // namespace

void findInterpreterCode() {
  interpreterCode = codeAround(reinterpret_cast<Address>(dlsym(RTLD_DEFAULT, "Py_IsInitialized")));
}

void watchPythonClocks() {
  auto* const* const modules = static_cast<BuiltInModule**>(dlsym(RTLD_DEFAULT, "PyImport_Inittab"));
  for (const BuiltInModule* module = modules != nullptr ? *modules : nullptr;
       module != nullptr && module->name != nullptr; ++module) {
    if (std::string_view(module->name) != "time") continue;
    const ModuleDefinition* definition = module->define();
    if (std::string_view(definition->name) == "time" &&
        wrapClocks(definition->methods, std::make_index_sequence<kClocks.size()>()))
      return;
  }
  interpreterCode = {};
}

void notePythonEvent(std::string_view module) { nextDateIsUnused = isOneOf(module, {"time", "_ctypes"}); }

bool readsDateInVain() { return std::exchange(nextDateIsUnused, false); }

bool readsClockForDeadline(Address caller) { return !scriptIsAsking && interpreterCode.contains(caller); }

}  // namespace mpisim::own_process

// Keeps where each live exception of a rank was thrown. The program's C++ runtime is not the one that this
// library has, so its records are read by the layouts of the Itanium C++ ABI.
#include <cxxabi.h>

#include <cstdlib>
#include <cstring>

#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/redirections.hpp"

namespace mpisim::libc {
namespace {

// What lies before a thrown object.
struct ExceptionHeader {
  int references;
  alignas(16) const std::type_info* type;
  std::byte rest[104];
};
static_assert(sizeof(ExceptionHeader) == 128);

struct ExceptionGlobals {
  void* caught;
  unsigned uncaught;
};
const ExceptionGlobals* (*exceptionGlobals)() = nullptr;

void* allocateException(std::size_t size) {
  auto* header = static_cast<ExceptionHeader*>(std::malloc(sizeof(ExceptionHeader) + size));
  if (header == nullptr) std::abort();
  *header = {};
  if (runningAsRank) process().exceptions.push_back({header, this_rank::backtrace()});
  return header + 1;
}

void freeException(void* object) {
  ExceptionHeader* header = static_cast<ExceptionHeader*>(object) - 1;
  if (runningAsRank && processIfAny())
    std::erase_if(process().exceptions, [&](const LiveException& each) { return each.header == header; });
  std::free(header);
}

std::optional<Thrown> pendingException() {
  if (!processIfAny() || process().exceptions.empty()) return std::nullopt;
  const ExceptionGlobals& globals = *exceptionGlobals();
  const LiveException& latest = process().exceptions.back();
  const std::type_info* type = static_cast<const ExceptionHeader*>(latest.header)->type;
  if (type == nullptr || (globals.caught == nullptr && globals.uncaught == 0)) return std::nullopt;
  return Thrown{this_rank::id(), readableName(*type), latest.stack, globals.uncaught == 0};
}

}  // namespace

std::string readableName(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : type.name();
}

void redirectExceptions(Runtimes& runtimes) {
  if (!runtimes.cxx.isLoaded()) return;
  exceptionGlobals = runtimes.cxx.function<const ExceptionGlobals*()>("__cxa_get_globals");
  runtimes.cxx.redirect(
      {{"__cxa_allocate_exception", allocateException}, {"__cxa_free_exception", freeException}});
  this_rank::pendingException = pendingException;
}

}  // namespace mpisim::libc

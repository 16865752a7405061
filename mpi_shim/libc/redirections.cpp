#include "mpi_shim/libc/redirections.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unwind.h>

#include "support/refusal.hpp"

namespace mpisim::libc {

Runtime::Runtime(const ProgramLayout& layout, std::string_view stem) {
  for (const LoadedFile& file : layout.files()) {
    if (!std::string_view(file.path).substr(file.path.rfind('/') + 1).starts_with(stem)) continue;
    file_ = &file;
    handle_ = dlopen(file.path.c_str(), RTLD_NOW | RTLD_NOLOAD);
    return;
  }
}

void Runtime::require(bool holds, std::string_view assumption) const {
  if (holds) return;
  throw Refusal(
      fmt::format("mpisim cannot keep ranks apart with {}: it expects that {}. It supports glibc 2.36 to "
                  "2.41, and the libstdc++ of GCC 12 to 14",
                  file_->path, assumption));
}

void* Runtime::find(const char* name) const {
  void* function = handle_ ? dlsym(handle_, name) : nullptr;
  if (!file_->code.contains(function)) require(false, fmt::format("this library has the function {}", name));
  return function;
}

void Runtime::redirect(std::initializer_list<Redirection> redirections) {
  if (!isLoaded()) return;
  for (const auto& [name, replacement] : redirections) {
    auto* function = static_cast<std::byte*>(find(name));
    // It takes a return address, and so looks at the byte before. Padding belongs to no function.
    const void* last =
        _Unwind_FindEnclosingFunction(function + machine::sizeOfRedirection(function, replacement));
    if (last && last != function) require(false, fmt::format("its function {} has room for a jump", name));
    jumps_.push_back({function, replacement});
  }
}

void Runtime::patch() const {
  if (!isLoaded()) return;
  const Range code = widened(file_->code);
  if (machine::systemCall(SYS_mprotect, code.begin, code.size(), PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    throw Refusal("this system's security policy does not let mpisim adapt " + file_->path + " in memory");
  }
  for (const Jump& jump : jumps_) machine::redirect(jump.from, jump.to);
  machine::systemCall(SYS_mprotect, code.begin, code.size(), PROT_READ | PROT_EXEC);
}

}  // namespace mpisim::libc

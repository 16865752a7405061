// Unlike MPISIM_INTERPOSE, a redirection also catches a library's calls to itself, but the original is lost.
// The libraries promise nothing about those calls, so what mpisim assumes of them is verified at the start.
#pragma once

#include <string>
#include <vector>

#include "simcore/ranks/program_layout.hpp"

namespace mpisim::libc {

struct Redirection {
  template <class Function>
  Redirection(const char* symbol, Function* function)
      : name(symbol), replacement(reinterpret_cast<void*>(function)) {}

  const char* name;
  void* replacement;
};

// The C or C++ runtime that the program has loaded.
class Runtime {
 public:
  // `stem` is the start of its file name.
  Runtime(const ProgramLayout& layout, std::string_view stem);

  bool isLoaded() const { return file_ != nullptr; }

  // These three refuse the job if the library is not as expected.
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(find(name));
  }
  void redirect(std::initializer_list<Redirection> redirections);
  void require(bool holds, std::string_view assumption) const;

  // Redirections take effect here.
  void patch() const;

 private:
  void* find(const char* name) const;

  struct Jump {
    void* from;
    void* to;
  };

  const LoadedFile* file_ = nullptr;
  void* handle_ = nullptr;
  std::vector<Jump> jumps_;
};

struct Runtimes {
  Runtime c;
  Runtime cxx;  // all but redirect() need it to be loaded
};

void redirectAllocation(Runtimes& runtimes);
void redirectSystemCalls(Runtimes& runtimes);
void redirectFileTimes(Runtimes& runtimes);
void redirectRareCalls(Runtimes& runtimes);  // for fibers only
void redirectLifetime(Runtimes& runtimes);
void redirectExceptions(Runtimes& runtimes);
void redirectIdentity(Runtimes& runtimes);
void redirectSignals(Runtimes& runtimes);

// After patching.
void verifyAllocation(const Runtime& c);
void verifySystemCalls(const Runtime& c);

}  // namespace mpisim::libc

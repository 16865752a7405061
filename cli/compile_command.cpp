#include "cli/command.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

template <toolchain::Language kLanguage>
class Compile : public Command {
  void rewrite(std::vector<std::string>& arguments) override {
    if (arguments.size() != 1 || arguments[0] != "--help") compilerArguments_.swap(arguments);
  }
  void declare(Options& options) override { options.rest(unused_, "COMPILER-ARGUMENTS..."); }
  int execute() override { return toolchain::runWrapper(kLanguage, compilerArguments_); }

  std::vector<std::string> compilerArguments_;
  std::vector<std::string> unused_;
};

const CommandEntry cEntry({.name = "cc",
                           .position = 100,
                           .summary = "Compile and link C for mpisim, as mpicc does",
                           .examples = "mpisim cc -g -O2 ring.c -o ring\nmpisim cc -show"},
                          make<Compile<toolchain::Language::C>>);
const CommandEntry cxxEntry({.name = "cxx",
                             .position = 101,
                             .summary = "Compile and link C++ for mpisim, as mpicxx does",
                             .examples = "mpisim cxx -g -O2 main.cpp grid.cpp -o heat"},
                            make<Compile<toolchain::Language::Cxx>>);
const CommandEntry fortranEntry({.name = "fort",
                                 .position = 102,
                                 .summary = "Compile and link Fortran for mpisim, as mpifort does",
                                 .examples = "mpisim fort -g -O2 ring.f90 -o ring"},
                                make<Compile<toolchain::Language::Fortran>>);

}  // namespace
}  // namespace mpisim

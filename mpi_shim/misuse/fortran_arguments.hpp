#pragma once

#include <optional>

#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/fortran_call.hpp"
#include "simcore/link/questions.hpp"

namespace mpisim::shim {

// What the source says about the call at one site. It belongs to the engine: copy rather than keep it.
struct FortranSite {
  std::optional<Mistake> mistake;  // without its place
  bool isHarmless = true;          // the mistake is one that usual libraries get along with
  std::vector<WrittenArgument> arguments;
  std::array<WrittenArgument, std::tuple_size_v<FortranCall::Buffers>> buffers;
};

const FortranSite& fortranSiteAt(Address site, const FortranRoutine& routine);

}  // namespace mpisim::shim

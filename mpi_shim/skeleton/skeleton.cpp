#include <cmath>
#include <string>

#include "mpi_shim/core/call.hpp"
#include "simcore/protocol/port.hpp"

#pragma GCC visibility push(default)
#include "mpi_shim/skeleton/mpisim.h"
#pragma GCC visibility pop

namespace {

double checked(double amount, const char* call, const void* site) {
  if (std::isfinite(amount) && amount >= 0) return amount;
  mpisim::port::refuse(std::string(call) + " needs an amount of zero or more, not " + std::to_string(amount),
                       {reinterpret_cast<mpisim::Address>(site), 0});
}

}  // namespace

void mpisim_compute(double instructions) {
  mpisim::port::compute(checked(instructions, __func__, __builtin_return_address(0)));
}

void mpisim_compute_for(double seconds) {
  mpisim::port::computeFor(checked(seconds, __func__, __builtin_return_address(0)));
}

// The bytes that a buffer names, in a form that is quick to look an address up in.
#pragma once

#include "mpi_shim/datatypes/buffer.hpp"
#include "simcore/ranks/address_space.hpp"

namespace mpisim::shim {

class Footprint {
 public:
  // The buffer must have bytes.
  explicit Footprint(const Buffer& buffer);

  Range span() const { return span_; }
  struct Stretch {
    Range range;
    bool named = false;  // else it is a gap
  };
  // The unbroken stretch around an address.
  Stretch stretchAround(Address address) const;
  bool meets(const Footprint& other) const;

 private:
  Range span_;
  // By address, with spans that do not meet. Empty if it names all of `span_`.
  std::vector<Run> runs_;
};

}  // namespace mpisim::shim

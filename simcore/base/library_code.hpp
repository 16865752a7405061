// How the compiler plugin describes a library call whose time depends on its arguments. Programs have this
// layout compiled in.
#pragma once

#include <cstdint>

namespace mpisim {

struct LibraryCode {
  enum Event : std::uint8_t {
    Copies,         // as memcpy, before the call
    Fills,          // as memset
    BeginsAlgebra,  // a routine of BLAS or LAPACK is about to be called
    Term,           // it has returned, and the other members give one term of its work
  };
  // Shorter copies and fills are not worth telling the runtime about.
  static constexpr int kLeastBytes = 16 << 10;

  // In terms of the sizes a, b and c.
  enum Shape : std::uint8_t {
    Volume,   // abc, unless `option` names an argument that says "no"
    Sided,    // aab if `option` says "left", else abb
    Factors,  // of an a by b matrix: aaa if it is square; `option` as for Volume
    Query,    // there is no work at all if a is -1
  };
  enum Kind : std::uint8_t { Vectors, MatrixAndVector, Matrices, Decomposition };
  static constexpr std::uint32_t kNoArgument = 15;

  std::uint32_t event : 2 = Term;
  std::uint32_t shape : 2 = Volume;
  std::uint32_t kind : 2 = Vectors;
  std::uint32_t thirds : 7 = 3;       // the factor before the shape
  std::uint32_t a : 4 = kNoArgument;  // these count the arguments from 0
  std::uint32_t b : 4 = kNoArgument;
  std::uint32_t c : 4 = kNoArgument;
  std::uint32_t option : 4 = kNoArgument;
  std::uint32_t byReference : 1 = 0;
  std::uint32_t single : 1 = 0;
  std::uint32_t complex : 1 = 0;
};

}  // namespace mpisim

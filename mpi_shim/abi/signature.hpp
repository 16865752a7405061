// What translating one call takes. The list of signatures is generated from the table of calls.
#pragma once

#include <span>

#include "mpi_shim/abi/facts.hpp"

namespace mpisim::abi {

enum class Passing : std::uint8_t {
  ByValue,
  In,  // this and the next two are arrays, or the address of one value
  Out,
  InOut,
  Text,  // a string that the call writes
};

// How many elements an array has.
enum class Length : std::uint8_t {
  One,
  Int,  // the argument `counter`
  LargeCount,
  Peers,  // of the communicator `counter`
  Sources,
  Destinations,
};

// Only those arguments are listed that differ between interfaces.
struct Argument {
  std::uint8_t position;
  Passing passing;
  Domain domain;
  Length length = Length::One;
  std::uint8_t counter = 0;
  bool absentInPlace = false;  // not read if the first argument is MPI_IN_PLACE
  std::int16_t room = 0;       // of a text, in Domain::Room
};

// What a call needs beyond the translation of each argument.
enum class Extra : std::uint8_t {
  None,
  ToInteger,
  FromInteger,
  ReturnsValue,
  AsksPhase,
  MakesKeyval,
  MakesErrorHandler,
  MakesOperation,
  MakesRequest,
  GetsAttribute,
  GetsContents,
  GetsVersion,
  GetsAbiVersion,
  DuplicatesInfo,
};

struct Signature {
  std::uint16_t firstArgument;
  std::uint8_t listedArguments;
  std::uint8_t arity;
  Extra extra;
  bool fortran;
  // In Fortran: how many arguments at the end are the lengths of strings, and the size of an attribute.
  std::uint8_t stringLengths;
  std::uint8_t attributeBytes;
};

constexpr int kMostArguments = 14;
using AnyFunction = void();

const Signature& signatureAt(int index);
std::span<const Argument> argumentsOf(const Signature& signature);
// mpisim's own entry point, for C or Fortran.
AnyFunction* entryPointAt(int index);

}  // namespace mpisim::abi

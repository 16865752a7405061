// What the worker asks the command about the program's source, and the forms of the replies.
#pragma once

#include <vector>

#include "simcore/base/ids.hpp"
#include "simcore/link/scalar_kind.hpp"
#include "simcore/link/wire.hpp"

namespace mpisim {

enum class Topic : std::uint8_t {
  Frame,   // a return address: the Layouts of its function's variables
  Global,  // an address in a program file: the Layouts of the variable there
  Line,    // a return address: its FileAndLine, which is empty outside the user's code
  Source,  // a return address of a receive: not empty if its source is sure not to be MPI_ANY_SOURCE
  Caller,  // a return address: not empty if it has a line of the user's, or is the executable's own code
  FortranCalls,  // a return address: the WrittenCalls of its line
};

struct Question {
  Topic topic = Topic::Frame;
  Address address = 0;
};

struct FileAndLine {
  std::string file;  // absolute
  int line = 0;
};

// Types refer to each other by their position in Layouts::types.
using TypeIndex = std::int32_t;
constexpr TypeIndex kNoType = -1;

struct TypeLayout {
  struct Member {
    std::size_t offset = 0;
    TypeIndex type = kNoType;
  };

  std::string name;
  std::size_t size = 0;
  ScalarKind kind = ScalarKind::Unknown;
  bool container = false;
  bool gapsArePadding = false;  // `members` leaves none out
  TypeIndex element = kNoType;  // of an array
  std::vector<Member> members;
};

// A place in memory, counted from one of a frame's landmarks or from 0.
struct Slot {
  enum class Base : std::uint8_t { Zero, FrameAddress, FramePointer, StackPointer };

  Base base = Base::Zero;
  std::int64_t offset = 0;
};

// How the source text of the frame's MPI call passes a pointer variable.
enum class Passing : std::uint8_t { None, Itself, WithOffset };

// Where a passed variable keeps the address of its data. A std::vector has its begin and end first.
enum class Holder : std::uint8_t { Pointer, Vector, ReferenceToVector };

struct VariableLayout {
  std::string name;
  Slot slot;
  TypeIndex type = kNoType;
  bool inScope = true;
  Passing passing = Passing::None;
  Holder holder = Holder::Pointer;
  TypeIndex pointee = kNoType;  // of a pointer or vector that is passed
  // Of a variable-length array: where its highest indices are. `slot` then holds the array's address, and
  // `type` is that of an element.
  std::vector<Slot> upperBounds;
};

struct Layouts {
  std::vector<VariableLayout> variables;
  std::vector<TypeLayout> types;
};

// What the text of a Fortran call and the declarations say about one argument.
struct WrittenArgument {
  // An array's element counts as an array, since a routine may reach those that follow.
  enum class Shape : std::uint8_t { Unknown, Scalar, Array };

  std::string keyword;
  std::string text;  // in lower case, without blanks
  ScalarKind kind = ScalarKind::Unknown;
  std::size_t size = 0;  // of one number; 0 if it is none, or not known
  std::string typeName;
  Shape shape = Shape::Unknown;
  std::size_t bytes = 0;  // of a whole variable of fixed size, else 0
  bool isDummy = false;
  bool hasGaps = false;  // it is an array section, and not contiguous unless an extent happens to be 1
};

struct WrittenCall {
  std::string routine;  // such as "mpi_send", also for PMPI_Send
  std::vector<WrittenArgument> arguments;
};

}  // namespace mpisim

// The table of MPI calls and constants, as described in mpi_shim/table/README.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace mpisim::table {

enum class Direction : std::uint8_t { In, Out, InOut };

// What a parameter means.
struct Kind {
  std::string_view name;
  std::string_view type;       // of one value in C
  std::string_view largeType;  // in the large-count form, if it differs
  bool isHandle = false;
  std::string_view domain;  // unless the parameter names its own
};

struct Parameter {
  std::string name;
  const Kind* kind = nullptr;
  Direction direction = Direction::In;
  bool nullable = false;
  bool unchecked = false;
  std::string length;        // empty unless it is an array, or a string that is written
  std::string domain;        // of its constants, such as "Rank"; empty if it has none
  std::string callbackType;  // such as "MPI_User_function"

  bool is(std::string_view kindName) const { return kind->name == kindName; }
  bool isArray() const { return !length.empty() && !is("string"); }
  bool isInput() const { return direction == Direction::In; }
  std::string valueType(bool large) const;
  // As in a C prototype, such as "const int counts[]".
  std::string declaration(bool large) const;
};

enum class Form : std::uint8_t { Only, Blocking, Nonblocking, Persistent };

// One C function. A row of the table gives up to six.
struct Call {
  std::string name;            // without "MPI_" and "_c"
  std::string implementation;  // the function in namespace api
  std::vector<Parameter> parameters;
  int id = 0;           // its position among all calls, from 1
  std::string returns;  // empty for an error code
  Form form = Form::Only;
  bool large = false;
  bool anytime = false;
  bool legacy = false;
  bool cOnly = false;
  bool variadic = false;
  bool cast = false;

  std::string cName() const { return "MPI_" + name + (large ? "_c" : ""); }
  // With a prefix of "" or "P", and no semicolon.
  std::string prototype(std::string_view prefix) const;
};

struct RefusedCalls {
  std::string reason;
  std::vector<std::string> names;  // without "MPI_"
};

struct Family {
  std::string name;  // of its file, without the extension
  std::string title;
  std::vector<Call> calls;
  std::vector<RefusedCalls> refused;
};

struct Constant {
  std::string type;  // "int", a handle type or a pointer type
  std::string name;
  long value = 0;
};

struct Table {
  std::vector<Family> families;  // by name
  std::vector<Constant> constants;
};

// These throw std::runtime_error, naming the file and row.
Table readTable(const std::string& folder);
// Without comments, and with indented lines joined to the one before.
std::vector<std::string> rowsOf(const std::string& path);
std::vector<std::string> piecesOf(std::string_view text, std::string_view separator);
// Removes `separator` and what follows from `text`, and returns what followed.
std::string cutAt(std::string& text, char separator);
// Leaves a file that already has this text untouched, so that nothing is rebuilt for it.
void writeIfChanged(const std::string& path, const std::string& text);

}  // namespace mpisim::table

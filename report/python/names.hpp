// The worker knows only the C calls that mpi4py makes. These give them the names that a Python user knows.
#pragma once

#include <functional>

#include "debuginfo/symbolizer.hpp"

namespace mpisim::python {

// The way in which a program makes its calls, for naming others that it might make.
struct Style {
  std::string communicator = "comm";
  bool pickles = false;  // it uses the lower-case methods
};

// "comm.Irecv" for "MPI_Irecv", and "MPI.ANY_TAG" for "MPI_ANY_TAG".
std::string nameFor(std::string_view cName, const Style& style = {});
// Replaces each word that begins with MPI_.
std::string withNames(std::string_view text, const std::function<std::string(std::string_view)>& rename);

// A C call, and the line of a script that led to it.
class Call {
 public:
  // `described` is such as "MPI_Recv" or "MPI_Recv(count=1, MPI_INT, source=0, tag=0, MPI_COMM_WORLD)".
  Call(std::string_view described, const std::optional<ScriptCall>& written);

  bool isInScript() const { return isInScript_; }
  bool endsScript() const { return endsScript_; }
  const std::string& cName() const { return cName_; }
  const std::string& name() const { return name_; }  // "world.recv"; empty at the end of the script
  std::string_view method() const;                   // "recv"
  Style style() const;
  bool pickles() const;
  bool takesBuffers() const;  // it has a lower-case twin
  // mpi4py makes this collective out of other calls, on a communicator of its own.
  bool isMadeOfMessages() const;
  // With those arguments that the user gave: "world.recv(source=0, tag=0)".
  std::string describe() const;

 private:
  std::string cName_;
  std::string arguments_;
  std::string name_;
  bool isInScript_;
  bool endsScript_;
};

}  // namespace mpisim::python

namespace mpisim {

// `call` itself, unless the site lies in a script.
std::string callAsWritten(const std::string& call, Address site, Symbolizer& symbolizer);

}  // namespace mpisim

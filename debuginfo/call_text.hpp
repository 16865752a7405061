// What the source text of a call says about a variable. In doubt, it says nothing.
#pragma once

#include "simcore/link/questions.hpp"

namespace mpisim {

constexpr std::size_t kMostStatementLines = 6;

std::string_view withoutComment(std::string_view line, bool isPython = false);
// The first and last line, from 1, of a call that is spread over several. C compilers name its first
// line, and Fortran's its last.
std::pair<int, int> statementAround(const std::vector<std::string>& lines, int line, bool isPython = false);
// Of the first call in the text whose name starts with MPI_, without spaces and casts to void*.
std::vector<std::string> argumentsOfMpiCall(std::string text);

class CallText {
 public:
  // The C or C++ call that begins at this line and column, both from 1.
  CallText(const std::vector<std::string>& source, int line, int column);
  static CallText ofFortran(const std::vector<std::string>& source, int line);

  // Whether the variable stands in the call, which shows that it is in use by then.
  bool mentions(const std::string& name) const;
  // How an MPI call takes the pointer or std::vector.
  Passing passingOf(const std::string& name) const;

 private:
  std::string text_;
  std::vector<std::string> mpiArguments_;
};

}  // namespace mpisim

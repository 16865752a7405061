// What the source text of a C or C++ call says about a variable. In doubt, it says nothing.
#pragma once

#include "simcore/job/questions.hpp"

namespace mpisim {

class CallText {
 public:
  // The call that begins at this line and column, both from 1.
  CallText(const std::vector<std::string>& source, int line, int column);

  // Whether the variable stands in the call, which shows that it has been declared by then.
  bool mentions(const std::string& name) const;
  // How an MPI call takes the pointer variable.
  Passing passingOf(const std::string& name) const;

 private:
  std::string text_;
  std::vector<std::string> mpiArguments_;  // without spaces and casts to void*
};

}  // namespace mpisim

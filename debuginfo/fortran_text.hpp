// Reads calls out of Fortran source, in fixed or free form. In doubt, it finds none.
#pragma once

#include <string>
#include <vector>

namespace mpisim {

struct FortranForm {
  bool fixed = false;
  bool longLines = false;  // of fixed form: what stands beyond column 72 counts
};

// The statements that this line, from 1, is a part of: in lower case, without blanks, comments, the contents
// of strings and the marks of continued lines. Empty if the preprocessor has a say in them.
std::string fortranStatementsAt(const std::vector<std::string>& source, int line, FortranForm form);

// At each of the separators that lies in no bracket.
std::vector<std::string> splitOutsideBrackets(std::string_view text, std::string_view separators);

}  // namespace mpisim

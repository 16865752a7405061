// What to try in Python, wherever the fix for C would not do with its names changed.
#pragma once

#include "report/python/names.hpp"

namespace mpisim::python {

struct Advice {
  const char* fix;        // names calls as C does, so that they can be put in the program's own style
  const char* note = "";  // takes the place of the finding's notes
};

// `words` are the message and the fix that C would get.
std::optional<Advice> adviceOn(std::string_view code, std::string_view words, const Call& blamed);

}  // namespace mpisim::python

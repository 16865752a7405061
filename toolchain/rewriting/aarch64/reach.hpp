#pragma once

#include <string>
#include <string_view>

#include "toolchain/rewriting/lines.hpp"

namespace mpisim::rewriting::processor {

// Follows whether the lines of assembly text are the user's own, which stay as they are.
class InlineAssembly {
 public:
  // Takes a line without its indentation.
  bool includes(std::string_view text) {
    if (text == "#APP" || text.starts_with("# Start of file scope")) inside_ = true;
    if (text == "#NO_APP" || text.starts_with("# End of file scope")) inside_ = false;
    return inside_;
  }

 private:
  bool inside_ = false;
};

// Gives longer forms to the instructions that may no longer reach their labels.
std::string withinReach(std::string_view assembly);

}  // namespace mpisim::rewriting::processor

#pragma once

#include <stdexcept>

namespace mpisim {

// mpisim cannot do the job. The text is shown to the user, and the command exits with status 2.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mpisim

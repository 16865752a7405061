#pragma once

#include <string>

#include "simcore/base/fingerprint.hpp"
#include "simcore/base/shared.hpp"

namespace mpisim {

// A rank's standard output, in pieces that states share.
struct Printed : Shared<Printed> {
  Ref<Printed> before;
  std::string text;
  Fingerprint fingerprint;  // of all pieces

  static void append(Ref<Printed>& last, std::string_view more);
  static std::string whole(const Ref<Printed>& last);
};

}  // namespace mpisim

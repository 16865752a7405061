// What a message costs besides its time on the links: LogGP's overheads and gap.
#pragma once

#include <string_view>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

// A quantity that is given at some sizes of message. It is linear between them, and constant outside.
class BySize {
 public:
  struct Point {
    double bytes = 0;
    double value = 0;
  };
  using Parse = double (*)(std::string_view text, std::string_view where);

  BySize(double constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor)
  // One value, or points such as "8:250ns 65536:4us". Throws Refusal.
  static BySize parse(std::string_view text, std::string_view where, Parse parseValue);

  bool isConstant() const { return points_.empty(); }
  double at(std::uint64_t bytes) const { return isConstant() ? constant_ : interpolate(bytes); }

 private:
  double interpolate(std::uint64_t bytes) const;

  double constant_;
  std::vector<Point> points_;  // by rising size
};

struct MessageCosts {
  BySize sendOverhead;
  BySize receiveOverhead;
  BySize gap;            // from the start of this message to the start of the next
  BySize inflation = 1;  // the bytes' worth of bandwidth that each of its bytes takes

  static MessageCosts of(Seconds overhead, Seconds gap) { return {overhead, overhead, gap}; }
};

constexpr Seconds kSharedMemoryOverhead = 100e-9;

}  // namespace mpisim

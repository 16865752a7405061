// Which instructions come from an atomic operation in the source. The load or store of one may be an ordinary
// instruction, and nothing else in the assembly text tells.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "toolchain/rewriting/processor.hpp"

namespace mpisim::rewriting {

class AtomicLines {
 public:
  explicit AtomicLines(std::string_view assembly);

  // Leaves out updates whose order does not matter, such as a reduction's. `instruction` is part of the
  // assembly text.
  bool includes(std::string_view instruction, const processor::MemoryOperand& operand) const;

 private:
  static constexpr unsigned kLoad = 1;
  static constexpr unsigned kStore = 2;
  static constexpr unsigned kUpdate = 4;
  static constexpr unsigned kCountsReferences = 8;  // in the C++ library, where the order cannot show
  using Lines = std::map<std::size_t, unsigned>;

  // By a source and the headers that it names in quotes.
  struct Definitions {
    std::map<std::string, unsigned> macros;
    std::set<std::string> filesRead;
  };

  static unsigned namedBy(std::string_view line);
  static Lines linesOf(const std::string& path, Definitions& defined);

  std::map<const char*, unsigned> fromHereOn_;  // by place in the assembly text
};

}  // namespace mpisim::rewriting

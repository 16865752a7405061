// Which instructions come from an atomic operation in the source. The load or store of one may be an ordinary
// instruction, and nothing else in the assembly text tells.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "toolchain/rewriting/processor.hpp"

namespace mpisim::rewriting {

class AtomicLines {
 public:
  AtomicLines(std::string_view assembly, const std::vector<std::string>& includeFolders);

  // Leaves out updates whose order does not matter, such as a reduction's. `instruction` is part of the
  // assembly text.
  bool includes(std::string_view instruction, const processor::MemoryOperand& operand) const;

 private:
  static constexpr unsigned kLoad = 1;
  static constexpr unsigned kStore = 2;
  static constexpr unsigned kUpdate = 4;
  static constexpr unsigned kCountsReferences = 8;  // in the C++ library, where the order cannot show
  using Lines = std::map<std::size_t, unsigned>;

  static unsigned namedBy(std::string_view line);
  unsigned namedByMacrosIn(std::string_view line) const;
  // Reads each file once, and the headers that it names.
  const Lines& linesOf(const std::filesystem::path& path);
  void readHeader(std::string_view directive, const std::filesystem::path& includer);

  const std::vector<std::string>& includeFolders_;
  std::map<std::filesystem::path, Lines> files_;
  std::map<std::string, unsigned, std::less<>> macros_;
  std::map<const char*, unsigned> fromHereOn_;  // by place in the assembly text
};

}  // namespace mpisim::rewriting

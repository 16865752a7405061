#pragma once

#include <cstdint>
#include <unordered_set>

#include "toolchain/rewriting/lines.hpp"

namespace mpisim::rewriting {

// Follows which section the lines of assembly text go to.
class Sections {
 public:
  enum class Holds : std::uint8_t {
    Code,
    Data,
    AboutCode,  // debug information and exception tables that hold addresses of code
    AboutSource,
  };

  // Takes a line without its indentation. True if it changes the section.
  bool observe(std::string_view text) {
    const std::string_view word = takeWord(text);
    if (!isOneOf(word, {".section", ".text", ".data", ".bss"})) return false;
    const std::string_view name = word == ".section" ? text.substr(0, text.find(',')) : word;
    // A section's flags are given only the first time.
    if (name.starts_with(".text") || contains(text, ",\"ax")) code_.insert(name);
    const bool ofUnit = !contains(text, "comdat") && !name.ends_with(".dwo") &&
                        startsWithAny(name, {".debug_info", ".debug_aranges", ".debug_addr", ".debug_loc",
                                             ".debug_ranges", ".debug_rnglists"});
    if (code_.contains(name)) {
      holds = Holds::Code;
    } else if (ofUnit || startsWithAny(name, {".gcc_except_table", ".eh_frame"})) {
      holds = Holds::AboutCode;
    } else {
      holds = name.starts_with(".debug") ? Holds::AboutSource : Holds::Data;
    }
    return true;
  }

  Holds holds = Holds::Code;

 private:
  std::unordered_set<std::string_view> code_;
};

}  // namespace mpisim::rewriting

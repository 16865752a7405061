#include "report/html/page.hpp"

#include <nlohmann/json.hpp>

#include "support/text.hpp"

// clang-format off
asm(".pushsection .rodata\n"
    "kExecutionPage: .incbin \"" MPISIM_PAGES "/execution.html\"\n .byte 0\n"
    "kScalingPage: .incbin \"" MPISIM_PAGES "/scaling.html\"\n .byte 0\n"
    ".popsection");
// clang-format on
extern "C" [[gnu::visibility("hidden")]] const char kExecutionPage[];
extern "C" [[gnu::visibility("hidden")]] const char kScalingPage[];

namespace mpisim {

std::string renderPage(Page page, const nlohmann::json& data) {
  constexpr std::string_view kSlot = "@DATA@";
  const std::string_view text = page == Page::Execution ? kExecutionPage : kScalingPage;
  const std::size_t slot = text.find(kSlot);
  std::string html(text.substr(0, slot));
  // Without a "<", nothing in the data can end the element that holds it.
  for (const char character : data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {
    if (character == '<') {
      html += "\\u003c";
    } else {
      html += character;
    }
  }
  return html.append(text.substr(slot + kSlot.size()));
}

std::string commandLineOf(std::string program, const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) program += " " + shellWord(argument);
  return program;
}

}  // namespace mpisim

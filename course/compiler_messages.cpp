#include "course/compiler_messages.hpp"

#include "course/excerpt.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// gfortran gives the place and the source first, and these words last.
bool endsFortranMessage(std::string_view line) {
  return line.starts_with("Warning: ") || line.starts_with("Error: ") || line.starts_with("Fatal Error: ");
}

std::string_view linkerComplaintIn(std::string_view line) {
  const std::size_t start =
      std::min(line.find("undefined reference to"), line.find("multiple definition of"));
  return start == std::string_view::npos ? "" : line.substr(start, line.find(';', start) - start);
}

}  // namespace

std::string messagesToShow(const std::string& messages) {
  constexpr std::size_t kMostLines = 100;
  return indentedStart(messages, kMostLines);
}

std::string firstErrorIn(const std::string& messages) {
  constexpr std::size_t kLongest = 200;
  for (const std::string_view line : linesOf(messages)) {
    if (!linkerComplaintIn(line).empty()) return harmless(linkerComplaintIn(line).substr(0, kLongest));
    if (!line.starts_with(' ') &&
        (contains(line, "rror: ") || contains(line, " *** ") || contains(line, "UTF-16")))
      return harmless(line.substr(0, kLongest));
  }
  return "";
}

std::string messagesAbout(const std::vector<std::string>& files, const std::string& messages) {
  std::string kept;
  bool keeps = false;
  for (const std::string_view line : linesOf(messages)) {
    if (!line.empty() && !line.starts_with(' ') && !endsFortranMessage(line))
      keeps = std::ranges::any_of(files,
                                  [line](const std::string& file) { return line.starts_with(file + ":"); });
    if (keeps || !linkerComplaintIn(line).empty())
      kept.append(keeps ? line : linkerComplaintIn(line)) += '\n';
  }
  return kept;
}

std::string withoutBufferWarnings(const std::string& messages) {
  std::string kept;
  std::size_t start = 0;
  for (const std::string_view line : linesOf(messages)) {
    kept.append(line) += '\n';
    if (line.starts_with("Warning: ") && contains(line, "actual argument at (1)") &&
        contains(line, "argument at (2)"))
      kept.resize(start);
    if (endsFortranMessage(line)) start = kept.size();
  }
  return kept;
}

}  // namespace mpisim

#include "cli/lessons.hpp"

#include <algorithm>

#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/layout.hpp"

namespace mpisim {
namespace {

std::string lessonFolder() { return toolchain::Layout::ofRunningProgram().share() + "/lessons"; }

}  // namespace

std::vector<std::string> knownCodes() {
  std::vector<std::string> codes = listFolder(lessonFolder());
  for (std::string& code : codes) code = stemOf(code);
  return codes;
}

void requireKnownCode(const std::string& code) {
  const std::vector<std::string> codes = knownCodes();
  if (std::find(codes.begin(), codes.end(), code) != codes.end()) return;
  const std::string meant = closestWord(code, codes);
  throw Refusal("no finding has the code '" + code + "'; " +
                (meant.empty() ? "`mpisim explain` lists them all" : "did you mean " + meant + "?"));
}

std::string lessonMarkdown(const std::string& code) {
  requireKnownCode(code);
  return readFile(joinPaths(lessonFolder(), code + ".md"));
}

std::string lessonIfAny(const std::string& word) {
  return std::ranges::count(knownCodes(), word) > 0 ? lessonMarkdown(word) : "";
}

}  // namespace mpisim

// The installed lessons: one Markdown file for each finding's code.
#pragma once

#include <string>
#include <vector>

namespace mpisim {

std::vector<std::string> knownCodes();
// These two throw Refusal, which names the code that was probably meant.
void requireKnownCode(const std::string& code);
std::string lessonMarkdown(const std::string& code);
// Empty for a word that is no code.
std::string lessonIfAny(const std::string& word);

}  // namespace mpisim

#include "toolchain/rewriting/renamed_copy.hpp"

#include <cctype>
#include <vector>

#include "toolchain/rewriting/listing.hpp"
#include "toolchain/rewriting/sections.hpp"

namespace mpisim::rewriting {
namespace {

using Holds = Sections::Holds;

bool isPartOfName(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.' ||
         letter == '$';
}

class Copier {
 public:
  explicit Copier(std::string_view text) : rest_(text) {
    while (!rest_.empty()) select(unindented(takeLine(rest_)));
  }

  std::string copy() const {
    std::string result = "\t.text\n";
    for (const std::string_view text : lines_) {
      std::string_view operands = text;
      const std::string_view word = takeWord(operands);
      if (const std::string_view label = labelIn(text); labels_.contains(label)) {
        result += renamed(label) + ':';
      } else if (word == ".type" || word == ".size") {
        const std::string_view name = operands.substr(0, operands.find(','));
        if (!labels_.contains(name)) continue;
        appendRenaming(result, text, name);
      } else if (isOneOf(word, {".string", ".ascii", ".asciz"})) {
        result += text;
      } else {
        appendRenaming(result, text);
      }
      result += '\n';
    }
    return result;
  }

 private:
  void select(std::string_view text) {
    if (text == "#APP") return selectInlineAssembly();
    if (text == "# Start of file scope inline assembly") {
      takeUntil("# End of file scope inline assembly");
    } else if (text.starts_with(".pushsection")) {
      // A constant of the counting code, which defines it only once.
      lines_.push_back(text);
      lines_.push_back(takeUntil(".popsection"));
      lines_.emplace_back(".popsection");
    } else if (sections_.observe(text)) {
      lines_.push_back(text);
    } else if (sections_.holds != Holds::AboutSource && !text.empty() && !text.starts_with('#')) {
      selectInSection(text);
    }
  }

  void selectInSection(std::string_view text) {
    const std::string_view label = labelIn(text);
    if (sections_.holds == Holds::Data || isAboutSymbolOrFile(text)) return;
    if (!label.empty() && std::isdigit(label[0]) == 0) labels_.insert(label);
    const std::size_t view = text.starts_with(".loc") ? text.find("view .L") : nowhere;
    if (view != nowhere) labels_.insert(text.substr(view + std::size("view")));
    lines_.push_back(text);
  }

  void selectInlineAssembly() {
    const std::string_view lines = takeUntil("#NO_APP");
    // If it cannot be copied, its function has no fork. What the compiler says in there must still add up.
    const bool copyable = isCopyable(lines);
    lines_.emplace_back("#APP");
    for (std::string_view rest = lines; !rest.empty() && sections_.holds == Holds::Code;) {
      const std::string_view text = unindented(takeLine(rest));
      if (copyable ? !text.starts_with('#') : startsWithAny(text, {".cfi_", ".loc "})) selectInSection(text);
    }
    lines_.emplace_back("#NO_APP");
  }

  static bool isAboutSymbolOrFile(std::string_view text) {
    const std::string_view word = takeWord(text);
    return text.starts_with('=') ||
           isOneOf(word, {".globl",  ".global",    ".variant_pcs",  ".weak",    ".weakref",
                          ".hidden", ".protected", ".internal",     ".local",   ".comm",
                          ".lcomm",  ".largecomm", ".tls_common",   ".set",     ".symver",
                          ".file",   ".ident",     ".cfi_sections", ".addrsig", ".addrsig_sym"});
  }

  std::string_view takeUntil(std::string_view last) {
    const char* begin = rest_.data();
    for (const char* end = begin; !rest_.empty(); end = rest_.data()) {
      if (unindented(takeLine(rest_)) == last) return {begin, end};
    }
    return {begin, rest_.data()};
  }

  // Functions keep their names where they are used, so that their addresses compare equal.
  void appendRenaming(std::string& result, std::string_view text, std::string_view function = {}) const {
    while (!text.empty()) {
      const auto* end =
          text[0] == '$' ? text.begin() : std::find_if_not(text.begin(), text.end(), isPartOfName);
      const std::string_view name(text.begin(), std::max(end, text.begin() + 1));
      const bool own =
          name == function || (isLocal(name) && !name.ends_with("$local") && labels_.contains(name));
      result += own ? renamed(name) : name;
      text.remove_prefix(name.size());
    }
  }

  std::string_view rest_;
  Sections sections_;
  std::vector<std::string_view> lines_;
  std::unordered_set<std::string_view> labels_;
};

}  // namespace

std::string renamed(std::string_view label) {
  const bool quoted = label.ends_with('"');
  return std::string(label.substr(0, label.size() - (quoted ? 1 : 0))) + ".watched" + (quoted ? "\"" : "");
}

std::string renamedCopy(std::string_view assembly) { return Copier(assembly).copy(); }

}  // namespace mpisim::rewriting

// A switch adds an entry of its table to the address of an anchor in the code. Inserted code needs entries of
// a whole word. Both copies share the table, so they name the anchor by an alias, which is not renamed.
#include <set>

#include "toolchain/rewriting/aarch64/assembly.hpp"

namespace mpisim::rewriting::processor {
namespace {

std::string aliasOf(std::string_view anchor) { return ".Lmpisim_anchor" + std::string(anchor.substr(2)); }

void replaceLast(std::string& text, std::string_view part, std::string_view replacement) {
  text.replace(text.rfind(part), part.size(), replacement);
}

// Of an entry such as `.byte (.L5 - .Lrtx4) / 4` or `.word .LBB0_2-.Ltmp0`; else nothing.
std::string_view anchorIn(std::string_view text) {
  if (!isOneOf(takeWord(text), {".byte", ".2byte", ".word"})) return "";
  const std::size_t at = text.rfind(".L");
  if (at == nowhere || !contains(text.substr(0, at), "-")) return "";
  return text.substr(at, text.find(')', at) - at);
}

class Preparer {
 public:
  explicit Preparer(std::string_view assembly) {
    bool inTable = false;
    while (!assembly.empty()) {
      const std::string_view text = unindented(takeLine(assembly));
      if (const std::string_view label = labelIn(text); !label.empty()) inTable = isJumpTable(label);
      add(text);
      inAssembly_ = lines_.back() == "#APP" || (inAssembly_ && lines_.back() != "#NO_APP");
      const std::string_view anchor = inTable ? anchorIn(text) : "";
      if (anchor.empty()) continue;
      anchors_.insert(anchor);
      std::string& entry = lines_.back();
      entry.replace(0, entry.find_first_of(" \t"), ".word");
      replaceLast(entry, anchor, aliasOf(anchor));
    }
  }

  std::string text() {
    for (std::size_t i = 1; i + 1 < lines_.size(); ++i) {
      if (lines_[i].starts_with("adr\t")) passAddress(i);
    }
    std::string result;
    for (const std::string& line : lines_)
      result.append(line.starts_with('#') || !labelIn(line).empty() ? "" : "\t").append(line).append("\n");
    for (const std::string_view anchor : anchors_)
      result.append("\t.set ").append(aliasOf(anchor)).append(", ").append(anchor).append("\n");
    return result;
  }

 private:
  void add(std::string_view text) {
    if (text.starts_with(commentMark)) {
      lines_.push_back('#' + std::string(text.substr(commentMark.size())));
      return;
    }
    if (!contains(text, "\"")) text = unindented(text.substr(0, text.find(commentMark)));
    if (!inAssembly_ && text.starts_with("blr") && !lines_.empty() &&
        lines_.back().starts_with(".tlsdesccall")) {
      takeWord(text);
      lines_.back().erase(0, 1).append(", ").append(text);
    } else if (text == "bl\t__ubsan_handle_divrem_overflow_abort") {
      lines_.emplace_back(dividedByZero);
    } else {
      lines_.emplace_back(text);
    }
  }

  // GCC's are three instructions in a row: `ldrb w1, [x1,w0,uxtw]`, this one, and `add x1, x0, w1, sxtb #2`.
  void passAddress(std::size_t index) {
    const std::string anchor(Parts(lines_[index]).operand(1));
    if (!anchors_.contains(anchor)) return;
    replaceLast(lines_[index], anchor, aliasOf(anchor));
    std::string& load = lines_[index - 1];
    if (!startsWithAny(load, {"ldrb", "ldrh"})) return;
    replaceLast(lines_[index + 1], load.starts_with("ldrb") ? "sxtb" : "sxth", "sxtw");
    load.erase(std::size("ldr") - 1, 1);
    load.replace(load.rfind("uxtw"), nowhere, "uxtw #2]");
  }

  std::vector<std::string> lines_;
  std::set<std::string_view> anchors_;
  bool inAssembly_ = false;
};

}  // namespace

std::string prepared(std::string_view assembly) { return Preparer(assembly).text(); }

}  // namespace mpisim::rewriting::processor

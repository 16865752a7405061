#include "toolchain/counting/listing.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mpisim::counting {
namespace {

using Kind = Statement::Kind;
using processor::Flow;
constexpr std::size_t nowhere = std::string_view::npos;

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

bool isLocal(std::string_view label) { return label.starts_with(".L"); }

class Reader {
 public:
  Reader(Listing& listing, std::string_view text, bool sharedLibrary) : listing_(listing), rest_(text) {
    listing_.functions.push_back({{.sharedLibrary = sharedLibrary}});
  }

  void read() {
    while (!rest_.empty()) {
      const std::string_view line = takeLine(rest_);
      const std::string_view text = trimmed(line);
      if (text.empty()) continue;
      const std::string_view word = text.substr(0, text.find_first_of(" \t"));
      if (word == ".section" || word == ".text" || word == ".data" || word == ".bss") {
        changeSection(line, word == ".section" ? trimmed(text.substr(word.size())) : word);
      } else if (describesCode_) {
        continue;
      } else if (!inCode_) {
        if (word == ".long" || word == ".quad") noteLabels(text, listing_.cases);
      } else if (text == "#APP") {
        readInlineAssembly(line);
      } else if (word.ends_with(':') && !word.starts_with('#')) {
        readLabel(line, word.substr(0, word.size() - 1));
      } else if (word.starts_with('.')) {
        readDirective(word, text);
      } else if (!word.starts_with('#')) {
        readInstruction(line, text);
      }
    }
  }

 private:
  processor::Surroundings& surroundings() { return listing_.functions.back().surroundings; }

  void add(Statement statement) {
    statement.function = listing_.functions.size() - 1;
    listing_.statements.push_back(statement);
  }

  void changeSection(std::string_view line, std::string_view operands) {
    const std::string_view name = operands.substr(0, operands.find(','));
    // A section's flags are given only the first time.
    if (name.starts_with(".text") || operands.find(",\"ax") != nowhere) codeSections_.insert(name);
    inCode_ = codeSections_.contains(name);
    describesCode_ =
        name.starts_with(".debug") || name.starts_with(".gcc_except_table") || name.starts_with(".eh_frame");
    add({Kind::SectionChange, line});
  }

  void readLabel(std::string_view line, std::string_view name) {
    if (!isLocal(name)) {
      listing_.entries.insert(name);
      if (functionEnded_) {
        listing_.functions.push_back({surroundings().ofNextFunction()});
        functionEnded_ = false;
      }
    }
    listing_.labels[name] = listing_.statements.size();
    add({Kind::Label, line, name});
  }

  void readDirective(std::string_view word, std::string_view text) {
    surroundings().observe(text);
    // The rarely run part of a function has a name of its own, but comes before the function's size.
    if (word == ".size" && text.find('-') != nowhere) functionEnded_ = true;
  }

  void readInstruction(std::string_view line, std::string_view text) {
    surroundings().observe(text);
    const processor::Instruction instruction = processor::decode(text);
    if (instruction.flow != Flow::Branch && instruction.flow != Flow::Jump)
      noteLabels(text, listing_.entries);
    const bool prefixed =
        !listing_.statements.empty() && listing_.statements.back().instruction.flow == Flow::Prefix;
    if (prefixed) {
      line = {listing_.statements.back().lines.data(), line.data() + line.size()};
      listing_.statements.pop_back();
    }
    add({Kind::Instruction, line, text, instruction, text == "nop" ? 0 : 1});
  }

  void readInlineAssembly(std::string_view first) {
    int weight = 0;
    while (!rest_.empty()) {
      const std::string_view text = trimmed(takeLine(rest_));
      if (text == "#NO_APP") break;
      surroundings().observe(text);
      noteLabels(text, listing_.entries);
      if (!text.empty() && text[0] != '#' && text[0] != '.' && !text.ends_with(':')) ++weight;
    }
    add({Kind::InlineAssembly, {first.data(), rest_.data()}, {}, {}, weight});
  }

  static void noteLabels(std::string_view text, std::unordered_set<std::string_view>& labels) {
    for (std::size_t at = text.find(".L"); at != nowhere; at = text.find(".L", at + 2)) {
      labels.insert(text.substr(at, text.find_first_of("-+(,@[] \t", at) - at));
    }
  }

  Listing& listing_;
  std::string_view rest_;
  std::unordered_set<std::string_view> codeSections_;
  bool inCode_ = true;
  bool describesCode_ = false;
  bool functionEnded_ = false;
};

// Spreads `mayCallMpi` from the functions that call the unknown to their callers.
void findCallersOfMpi(Listing& listing) {
  std::vector<std::vector<std::size_t>> callers(listing.functions.size());
  std::vector<std::size_t> found;
  for (const Statement& statement : listing.statements) {
    const Flow flow = statement.instruction.flow;
    if (flow != Flow::Call && flow != Flow::Jump) continue;
    const std::size_t target = listing.find(statement.instruction.target);
    if (target != Listing::none) {
      callers[listing.statements[target].function].push_back(statement.function);
    } else if (flow == Flow::Call && listing.libraryCostOf(statement) == nullptr) {
      found.push_back(statement.function);
    }
  }
  while (!found.empty()) {
    const std::size_t function = found.back();
    found.pop_back();
    if (listing.functions[function].mayCallMpi) continue;
    listing.functions[function].mayCallMpi = true;
    found.insert(found.end(), callers[function].begin(), callers[function].end());
  }
}

}  // namespace

std::optional<std::string> copyOfCode(std::string_view lines) {
  std::string copy;
  std::string_view sourceFile;
  while (!lines.empty()) {
    const std::string_view text = trimmed(takeLine(lines));
    if (text.empty() || text.starts_with('#') || isLocal(text)) continue;
    if (text.starts_with(".loc")) {
      // The copy is outside the scope of any function that was inlined here from a header.
      const std::string_view file = text.substr(0, text.find(' ', std::size(".loc")));
      if (sourceFile.empty() ? !copy.empty() : file != sourceFile) return std::nullopt;
      sourceFile = file;
    } else if (text.starts_with('.')) {
      return std::nullopt;
    }
    copy.append("\t").append(text.substr(0, text.find(" view "))).append("\n");
  }
  return copy;
}

Listing::Listing(std::string_view text, bool sharedLibrary) {
  Reader(*this, text, sharedLibrary).read();
  findCallersOfMpi(*this);
}

std::size_t Listing::find(std::string_view label) const {
  const auto found = labels.find(label);
  return found == labels.end() ? none : found->second;
}

const LibraryCost* Listing::libraryCostOf(const Statement& call) const {
  return find(call.instruction.target) == none ? libraryCost(call.instruction.target) : nullptr;
}

bool Listing::mayCallMpi(const Statement& call) const {
  const std::size_t target = find(call.instruction.target);
  if (target == none) return libraryCost(call.instruction.target) == nullptr;
  return functions[statements[target].function].mayCallMpi;
}

}  // namespace mpisim::counting

#include "toolchain/rewriting/listing.hpp"

#include <algorithm>
#include <cctype>

#include "toolchain/rewriting/sections.hpp"

#include "support/text.hpp"

namespace mpisim::rewriting {
namespace {

using Kind = Statement::Kind;
using processor::Flow;
using Holds = Sections::Holds;

class Reader {
 public:
  Reader(Listing& listing, std::string_view text)
      : listing_(listing),
        rest_(text),
        forksAtEntry_(listing.compilation.optimised || !contains(text, "\t.loc")) {
    listing_.functions.push_back({{.sharedLibrary = listing.compilation.sharedLibrary}});
  }

  void read() {
    while (!rest_.empty()) {
      const std::string_view line = takeLine(rest_);
      const std::string_view text = unindented(line);
      if (text.empty()) continue;
      if (sections_.observe(text)) {
        add({Kind::SectionChange, line});
      } else if (sections_.holds == Holds::Data) {
        readData(text);
      } else if (sections_.holds != Holds::Code) {
        continue;
      } else if (text == "#APP") {
        readInlineAssembly(line);
      } else if (const std::string_view label = labelIn(text); !label.empty()) {
        readLabel(line, label);
      } else if (text.starts_with('.')) {
        readDirective(line, text);
      } else if (!text.starts_with('#')) {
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

  void readData(std::string_view text) {
    if (const std::string_view label = labelIn(text); !label.empty()) inJumpTable_ = isJumpTable(label);
    if (startsWithAny(text, {".long", ".quad", ".word", ".xword"}))
      noteLabels(text, inJumpTable_ ? listing_.cases : listing_.entries);
  }

  void readLabel(std::string_view line, std::string_view name) {
    if (!isLocal(name)) {
      listing_.entries.insert(name);
      if (functionEnded_) {
        listing_.functions.push_back({surroundings().ofNextFunction()});
        functionEnded_ = forked_ = false;
        sourceLines_ = 0;
      }
    }
    listing_.labels[name] = listing_.statements.size();
    add({Kind::Label, line, name});
  }

  void readDirective(std::string_view line, std::string_view text) {
    surroundings().observe(text);
    // The rarely run part of a function has a name of its own, but comes before the function's size.
    if (text.starts_with(".size") && contains(text, "-")) functionEnded_ = true;
    if (isForkAfter(text)) {
      forked_ = true;
      add({Kind::Fork, line.substr(line.size())});
    } else if (text.starts_with(".cfi_") && !text.starts_with(".cfi_endproc") &&
               !listing_.statements.empty()) {
      // What says how an instruction has changed the frame stays with it.
      Statement& last = listing_.statements.back();
      if (last.kind == Kind::Instruction && last.lines.end() == line.begin())
        last.lines = {last.lines.begin(), line.end()};
    }
  }

  // A debugger that steps into an unoptimised function waits for it at its second line.
  bool isForkAfter(std::string_view directive) {
    if (forked_ || functionEnded_) return false;
    if (forksAtEntry_) return directive.starts_with(".cfi_startproc");
    return startsWithAny(directive, {".loc ", ".loc\t"}) && ++sourceLines_ >= 2 && !compared_;
  }

  void readInstruction(std::string_view line, std::string_view text) {
    surroundings().observe(text);
    const processor::Instruction instruction = processor::decode(text);
    const bool jumps = instruction.flow == Flow::Branch || instruction.flow == Flow::Jump;
    noteLabels(text, jumps ? listing_.targets : listing_.entries);
    if (jumps && listing_.labels.contains(instruction.target)) listing_.functions.back().hasLoop = true;
    if (instruction.flags != processor::Flags::Keeps)
      compared_ = instruction.flow == Flow::Next && !processor::namesStackPointer(text);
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
      const std::string_view text = unindented(takeLine(rest_));
      if (text == "#NO_APP") break;
      surroundings().observe(text);
      noteLabels(text, listing_.entries);
      if (!text.empty() && text[0] != '#' && text[0] != '.' && !text.ends_with(':')) ++weight;
    }
    const std::string_view lines(first.data(), rest_.data());
    if (!functionEnded_ && !isCopyable(lines)) listing_.functions.back().copyable = false;
    add({Kind::InlineAssembly, lines, {}, {}, weight});
  }

  static void noteLabels(std::string_view text, std::unordered_set<std::string_view>& labels) {
    for (std::size_t at = text.find(".L"); at != nowhere; at = text.find(".L", at + 2)) {
      labels.insert(text.substr(at, text.find_first_of("-+(,@[] \t", at) - at));
    }
  }

  Listing& listing_;
  std::string_view rest_;
  Sections sections_;
  bool forksAtEntry_;
  bool inJumpTable_ = false;
  bool functionEnded_ = true;
  bool forked_ = false;
  bool compared_ = false;  // the flags may hold what a later instruction asks for
  int sourceLines_ = 0;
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
    const std::string_view text = unindented(takeLine(lines));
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

bool isCopyable(std::string_view lines) {
  while (!lines.empty()) {
    std::string_view line = takeLine(lines);
    if (unindented(line).starts_with('#')) continue;
    line = line.substr(0, line.find(processor::commentMark));
    for (line = unindented(line); !line.empty();) {
      const std::string_view word = takeWord(line);
      const std::size_t colon = word.find(':');
      // Operands have colons too, as in %fs:8 and :lo12:name.
      const bool defines = colon != nowhere && colon != 0 && !containsAny(word, {"%", "#:", ":lo12:"}) &&
                           std::isdigit(word[0]) == 0;
      const bool directs = word.starts_with('.') &&
                           !startsWithAny(word, {".L", ".byte", ".inst", ".p2align", ".loc", ".cfi_"});
      if (defines || directs) return false;
    }
  }
  return true;
}

Listing::Listing(std::string_view text, const Compilation& how) : assembly(text), compilation(how) {
  Reader(*this, text).read();
  processor::annotate(*this);
  findCallersOfMpi(*this);
}

std::size_t Listing::find(std::string_view label) const {
  const auto found = labels.find(label);
  return found == labels.end() ? none : found->second;
}

bool Listing::flagsInUse(std::size_t index) const {
  constexpr int farthestLook = 200;
  // Those that go by a register. Both of their ways are followed.
  std::vector<std::size_t> branches;
  std::size_t branchesDone = 0;
  for (int steps = 0; steps < farthestLook && index < statements.size(); ++steps) {
    const Statement& statement = statements[index];
    const auto& [flow, flags, target] = statement.instruction;
    if (statement.kind == Kind::InlineAssembly || statement.kind == Kind::SectionChange ||
        flags == processor::Flags::Reads) {
      return true;
    }
    if (flags == processor::Flags::Clobbers || std::ranges::count(branches, index) > 0) {
      if (branchesDone == branches.size()) return false;
      index = find(statements[branches[branchesDone++]].instruction.target);
      continue;
    }
    if (flow == Flow::Branch) branches.push_back(index);
    index = flow == Flow::Jump ? find(target) : index + 1;
  }
  return true;
}

bool Listing::closesLoop(std::size_t jump) const {
  constexpr int farthestLook = 200;
  const std::size_t head = find(statements[jump].instruction.target);
  if (head > jump || statements[head].function != statements[jump].function) return false;
  // Compilers also jump back to share an ending. Every way on from there is straight, and returns.
  std::vector<std::size_t> ways{head};
  for (int steps = 0; !ways.empty(); ++steps) {
    const std::size_t index = ways.back();
    if (steps == farthestLook || index == jump || index >= statements.size()) return true;
    const Statement& statement = statements[index];
    const Flow flow = statement.instruction.flow;
    // A call may come back by way of an exception.
    if (statement.kind == Kind::InlineAssembly || statement.kind == Kind::SectionChange || flow == Flow::Call)
      return true;
    ways.pop_back();
    if (flow == Flow::Branch || flow == Flow::Jump) ways.push_back(find(statement.instruction.target));
    if (flow != Flow::Jump && flow != Flow::Leave) ways.push_back(index + 1);
  }
  return false;
}

std::vector<std::span<const Statement>> Listing::bodies() const {
  std::vector<std::span<const Statement>> found;
  for (auto begin = statements.begin(); begin != statements.end();) {
    const auto end = std::find_if(begin, statements.end(),
                                  [&](const Statement& next) { return next.function != begin->function; });
    found.emplace_back(begin, end);
    begin = end;
  }
  return found;
}

const LibraryCost* Listing::libraryCostOf(const Statement& call) const {
  return find(call.instruction.target) == none ? libraryCost(call.instruction.target) : nullptr;
}

bool Listing::mayCallMpi(const Statement& call) const {
  const std::size_t target = find(call.instruction.target);
  if (target == none) return libraryCost(call.instruction.target) == nullptr;
  return functions[statements[target].function].mayCallMpi;
}

}  // namespace mpisim::rewriting

#include "toolchain/rewriting/atomic_lines.hpp"

#include <charconv>
#include <fstream>

#include "toolchain/rewriting/lines.hpp"

namespace mpisim::rewriting {
namespace {

std::size_t takeDecimal(std::string_view& text) {
  const std::string_view word = takeWord(text);
  std::size_t number = 0;
  std::from_chars(word.begin(), word.end(), number);
  return number;
}

// The assembler's strings have octal escapes for all but ASCII.
std::string takeQuoted(std::string_view& text) {
  std::string plain;
  std::size_t at = std::min(text.find('"'), text.size()) + 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] != '\\') {
      plain += text[at];
      continue;
    }
    const std::string_view digits = text.substr(++at, 3);
    unsigned char byte = 0;
    const char* end = std::from_chars(digits.begin(), digits.end(), byte, 8).ptr;
    plain += end == digits.begin() ? text[at] : static_cast<char>(byte);
    at += std::max<std::size_t>(end - digits.begin(), 1) - 1;
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return plain;
}

// A name, which may follow its folder.
std::string pathInFileDirective(std::string_view text) {
  std::string first = takeQuoted(text);
  const std::string second = takeQuoted(text);
  if (second.empty()) return first;
  return second.starts_with('/') || first.empty() ? second : first + '/' + second;
}

bool isAtomicDirective(std::string_view line) {
  return containsAny(line, {"pragma", "$omp"}) && contains(line, " atomic");
}

}  // namespace

unsigned AtomicLines::namedBy(std::string_view line) {
  if (isAtomicDirective(line)) {
    if (contains(line, " read")) return kLoad;
    return contains(line, " write")                      ? kStore | kUpdate
           : containsAny(line, {" capture", " compare"}) ? kUpdate
                                                         : 0;
  }
  if (!containsAny(line, {"atomic_", "__sync_"})) return 0;
  const bool stores =
      containsAny(line, {"atomic_store", "atomic_clear", "atomic_flag_clear", "__sync_lock_release"});
  return kUpdate | (contains(line, "atomic_load") ? kLoad : 0) | (stores ? kStore : 0);
}

unsigned AtomicLines::namedByMacrosIn(std::string_view line) const {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789_";
  unsigned names = 0;
  for (std::size_t end = 0; !macros_.empty() && end != nowhere;) {
    line.remove_prefix(std::min(line.find_first_of(kLetters, end), line.size()));
    end = line.find_first_not_of(kLetters);
    if (const auto macro = macros_.find(line.substr(0, end)); macro != macros_.end()) names |= macro->second;
  }
  return names;
}

void AtomicLines::readHeader(std::string_view directive, const std::filesystem::path& includer) {
  const std::size_t opening = directive.find_first_of("\"<");
  if (opening == nowhere) return;
  const std::string_view rest = directive.substr(opening + 1);
  const std::string_view name = rest.substr(0, rest.find_first_of("\">"));
  const auto reads = [&](const std::filesystem::path& folder) {
    std::error_code missing;
    const bool exists = std::filesystem::is_regular_file(folder / name, missing);
    if (exists) linesOf(folder / name);
    return exists;
  };
  if (directive[opening] == '"' && reads(includer.parent_path())) return;
  for (const std::string& folder : includeFolders_) {
    if (reads(folder)) return;
  }
}

const AtomicLines::Lines& AtomicLines::linesOf(const std::filesystem::path& path) {
  std::error_code missing;
  const auto [entry, isNew] = files_.try_emplace(std::filesystem::canonical(path, missing));
  Lines& lines = entry->second;
  if (!isNew) return lines;
  std::string macro;  // that the line defines
  std::ifstream file(path);
  std::size_t number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (unindented(line).starts_with('#') && contains(line, "include")) readHeader(line, path);
    std::ranges::transform(line, line.begin(), [](char letter) {
      return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    });
    unsigned names = namedBy(line) | namedByMacrosIn(line);
    if (std::string_view rest = unindented(line); takeWord(rest) == "#define")
      macro = rest.substr(0, rest.find_first_of("( \t"));
    if (names != 0 && !macro.empty()) macros_[macro] |= names;
    if (!contains(line, "\\")) macro.clear();
    if (names == 0) continue;
    lines[number] |= names;
    if (isAtomicDirective(line)) lines[number + 1] = names;
  }
  return lines;
}

AtomicLines::AtomicLines(std::string_view assembly, const std::vector<std::string>& includeFolders)
    : includeFolders_(includeFolders), fromHereOn_{{assembly.data(), 0}} {
  struct Source {
    std::string path;
    const Lines* lines = nullptr;
  };
  std::map<std::size_t, Source> sources;
  while (!assembly.empty()) {
    std::string_view text = unindented(takeLine(assembly));
    const std::string_view directive = takeWord(text);
    if (directive != ".loc" && (directive != ".file" || text.starts_with('"'))) continue;
    Source& source = sources[takeDecimal(text)];
    if (directive == ".file") {
      source = {pathInFileDirective(text)};
      continue;
    }
    if (source.lines == nullptr) source.lines = &linesOf(source.path);
    const auto line = source.lines->find(takeDecimal(text));
    unsigned names = line != source.lines->end() ? line->second : 0;
    if (containsAny(source.path, {"/ext/atomicity.h", "/bits/shared_ptr_base.h"})) names = kCountsReferences;
    if (names != fromHereOn_.rbegin()->second) fromHereOn_[directive.data()] = names;
  }
}

bool AtomicLines::includes(std::string_view instruction, const processor::MemoryOperand& operand) const {
  const unsigned names = std::prev(fromHereOn_.upper_bound(instruction.data()))->second;
  if (names == kCountsReferences) return false;
  // Assigning to a variable of an atomic type, and using the result of its increment, name nothing.
  return operand.declaredAtomic || (names & (operand.atomic   ? kUpdate
                                             : operand.writes ? kStore
                                                              : kLoad)) != 0;
}

}  // namespace mpisim::rewriting

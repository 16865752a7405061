// `tbz` reaches 32 KiB, and other conditional branches, `adr` and loads of literals 1 MiB. The assembler does
// not lengthen them. Distances are judged as if all of them had been lengthened and all code were in one
// section, so one pass is enough.
#include "toolchain/rewriting/aarch64/reach.hpp"

#include <cctype>
#include <unordered_map>

#include "toolchain/rewriting/aarch64/insertion.hpp"
#include "toolchain/rewriting/sections.hpp"

namespace mpisim::rewriting::processor {
namespace {

constexpr std::int64_t kInstructionBytes = 4;

struct ShortReference {
  std::string_view line;
  std::string_view label;
  std::int64_t position = 0;
  std::string longForm;
};

std::int64_t mostBytesOf(std::string_view text) {
  if (text.empty() || text.starts_with('#')) return 0;
  if (!text.starts_with('.')) return kInstructionBytes * (1 + std::ranges::count(text, ';'));
  const std::string_view directive = takeWord(text);
  if (startsWithAny(directive, {".cfi_", ".loc", ".L"})) return 0;
  const std::int64_t number = numberIn(text.substr(0, text.find(','))).value_or(0);
  if (isOneOf(directive, {".align", ".p2align"}))
    return std::int64_t{1} << std::min<std::int64_t>(number, 30);
  if (isOneOf(directive, {".balign", ".zero", ".space", ".skip"})) return number;
  return 8 * (1 + std::ranges::count(text, ','));
}

std::string pageAndOffset(const std::string& target, const std::string& label) {
  return "\tadrp " + target + ", " + label + "\n\tadd " + target + ", " + target + ", :lo12:" + label + '\n';
}

std::string longLoad(const Parts& parts) {
  const std::string target(parts.operand(0));
  const std::string label(parts.operand(1));
  Insertion code;
  if (label.starts_with(":got:")) {
    code.add("adrp " + target + ", " + label);
    code.add("ldr " + target + ", [" + target + ", :got_lo12" + label.substr(std::size(":got") - 1) + ']');
    return code.text();
  }
  code.add(std::string(parts.mnemonic) + ' ' + target + ", [x14]");
  code.loadLimit();
  return pageAndOffset("x14", label) + code.text();
}

// One without a label if the instruction reaches far enough.
ShortReference shortReferenceIn(std::string_view text) {
  if (startsWithAny(text, {"ldr", "adr\t"}) && !contains(text, "[")) {
    const Parts parts(text);
    return {.label = parts.operand(1),
            .longForm = parts.mnemonic == "adr"
                            ? pageAndOffset(std::string(parts.operand(0)), std::string(parts.operand(1)))
                            : longLoad(parts)};
  }
  if (!startsWithAny(text, {"b", "cb", "tb"})) return {};
  const Instruction instruction = decode(text);
  // Those with numbers for labels stay within a piece of inserted code.
  if (instruction.flow != Flow::Branch || std::isdigit(instruction.target[0]) != 0) return {};
  return {.label = instruction.target,
          .longForm = oppositeBranch(text, ".+8") + jump(std::string(instruction.target))};
}

}  // namespace

std::string withinReach(std::string_view assembly) {
  std::unordered_map<std::string_view, std::int64_t> positions;
  std::vector<ShortReference> references;
  Sections sections;
  InlineAssembly inlineAssembly;
  std::int64_t position = 0;
  for (std::string_view rest = assembly; !rest.empty();) {
    const std::string_view line = takeLine(rest);
    const std::string_view text = unindented(line);
    const bool isUsers = inlineAssembly.includes(text);
    if ((!isUsers && text.starts_with('.') && sections.observe(text)) ||
        sections.holds != Sections::Holds::Code)
      continue;
    if (text.ends_with(':')) {
      positions[labelIn(text)] = position;
    } else if (ShortReference reference = isUsers ? ShortReference{} : shortReferenceIn(text);
               !reference.label.empty()) {
      reference.line = line;
      reference.position = position;
      position += kInstructionBytes * std::ranges::count(reference.longForm, '\n');
      references.push_back(std::move(reference));
    } else {
      position += mostBytesOf(text);
    }
  }

  std::string result;
  const char* copied = assembly.data();
  for (const ShortReference& reference : references) {
    const std::int64_t reach = unindented(reference.line).starts_with("tb") ? 32 << 10 : 1 << 20;
    const auto label = positions.find(reference.label);
    if (label != positions.end() && std::abs(label->second - reference.position) < reach) continue;
    result.append(copied, reference.line.data()).append(reference.longForm);
    copied = reference.line.data() + reference.line.size();
  }
  return result.append(copied, assembly.data() + assembly.size());
}

}  // namespace mpisim::rewriting::processor

#include "debuginfo/answers.hpp"

#include <dwarf.h>

#include <algorithm>
#include <set>

#include "debuginfo/call_text.hpp"
#include "debuginfo/fortran_calls.hpp"
#include "debuginfo/source_argument.hpp"
#include "debuginfo/type_layout.hpp"
#include "simcore/base/conventions.hpp"
#include "simcore/link/command_link.hpp"
#include "support/files.hpp"

namespace mpisim {
namespace {

// Empty for a location that changes as the code runs.
std::span<const Dwarf_Op> expressionOf(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(dwarf_attr(&entry, attribute, &found), &operations, &count) != 0) return {};
  return {operations, count};
}

std::optional<Address> fixedAddressOf(Dwarf_Die variable) {
  const std::span<const Dwarf_Op> location = expressionOf(variable, DW_AT_location);
  if (location.size() != 1) return std::nullopt;
  if (location[0].atom == DW_OP_addr) return location[0].number;
  Dwarf_Attribute attribute;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  if (location[0].atom != DW_OP_addrx ||
      dwarf_getlocation_attr(dwarf_attr(&variable, DW_AT_location, &attribute), location.data(), &indexed) !=
          0 ||
      dwarf_formaddr(&indexed, &address) != 0) {
    return std::nullopt;
  }
  return address;
}

std::optional<Slot::Base> baseOf(std::uint8_t operation) {
  if (operation == DW_OP_call_frame_cfa) return Slot::Base::FrameAddress;
  if (operation == DW_OP_reg0 + machine::kFramePointerRegister ||
      operation == DW_OP_breg0 + machine::kFramePointerRegister) {
    return Slot::Base::FramePointer;
  }
  if (operation == DW_OP_reg0 + machine::kStackPointerRegister ||
      operation == DW_OP_breg0 + machine::kStackPointerRegister) {
    return Slot::Base::StackPointer;
  }
  return std::nullopt;
}

struct CodeStyle {
  CodeStyle(Dwarf_Die unit, Dwarf_Die function) {
    const std::string producer = textAttribute(unit, DW_AT_producer) + " ";
    if (producer.starts_with("GNU ")) {
      const std::size_t level = producer.rfind(" -O");
      optimised = level != std::string::npos && producer.compare(level, 5, " -O0 ") != 0;
      slotsAreOwn = !optimised &&
                    producer.find("min-size-for-stack-sharing=2147483647") != std::string::npos &&
                    producer.find("-fstack-protector") == std::string::npos;
    } else if (producer.find("clang") != std::string::npos) {
      optimised = dwarf_hasattr(&function, DW_AT_call_all_calls) != 0 ||
                  dwarf_hasattr(&function, DW_AT_GNU_all_call_sites) != 0;
      slotsAreOwn = !optimised;
    }
  }

  bool optimised = true;
  // No variable's place on the stack ever holds anything else. Otherwise a place is certain only while
  // its variable is in use.
  bool slotsAreOwn = false;
};

// Lists the variables of one function as they stand at one of its calls.
class FrameReader {
 public:
  FrameReader(Dwarf_Die function, Address call, Address bias, CodeStyle style,
              const std::vector<CallText>& texts, Layouts& layouts)
      : call_(call), bias_(bias), style_(style), texts_(texts), layouts_(layouts), types_(layouts.types) {
    const std::span<const Dwarf_Op> frameBase = expressionOf(function, DW_AT_frame_base);
    if (frameBase.size() == 1 && frameBase[0].number == 0) frameBase_ = baseOf(frameBase[0].atom);
  }

  // Inner blocks come first, as their names hide those further out.
  void addBlock(Dwarf_Die block, bool inScope) {
    std::vector<Dwarf_Die> entries = childrenOf(block);
    for (Dwarf_Die& entry : entries) {
      const int tag = dwarf_tag(&entry);
      if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
        addBlock(entry, inScope && dwarf_haspc(&entry, call_) == 1);
      }
    }
    for (Dwarf_Die& entry : entries) {
      const int tag = dwarf_tag(&entry);
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) addVariable(entry, inScope);
    }
  }

  // Only those that the call passes as pointers.
  void addGlobalPointers(Dwarf_Die unit) {
    for (Dwarf_Die entry : childrenOf(unit)) {
      if (dwarf_tag(&entry) == DW_TAG_variable && fixedAddressOf(entry)) addVariable(entry, true);
    }
  }

 private:
  std::optional<Slot> slotOf(const Dwarf_Op& operation) const {
    const bool fromRegister = operation.atom >= DW_OP_breg0 && operation.atom <= DW_OP_breg31;
    const auto base = operation.atom == DW_OP_fbreg ? frameBase_
                      : fromRegister                ? baseOf(operation.atom)
                                                    : std::nullopt;
    if (!base) return std::nullopt;
    return Slot{*base, static_cast<std::int64_t>(operation.number)};
  }

  // The slot that holds the value of an expression which only reads it.
  std::optional<Slot> slotBehind(std::span<const Dwarf_Op> expression) const {
    return expression.size() == 2 && expression[1].atom == DW_OP_deref ? slotOf(expression[0]) : std::nullopt;
  }

  void addVariable(Dwarf_Die entry, bool inScope) {
    VariableLayout variable{.name = textAttribute(entry, DW_AT_name), .inScope = inScope};
    std::optional<Dwarf_Die> type = typeOf(entry);
    if (variable.name.empty() || !type) return;
    const bool inUse = inScope && std::any_of(texts_.begin(), texts_.end(), [&](const CallText& text) {
                         return text.mentions(variable.name);
                       });
    if (!inUse && !style_.slotsAreOwn) return;
    // Optimised code keeps values in registers, so what a variable holds cannot be read.
    const bool readable = inScope && !style_.optimised && names_.insert(variable.name).second;
    const bool isReference = dwarf_tag(&*type) == DW_TAG_reference_type;
    const std::optional<Dwarf_Die> referent = isReference ? typeOf(*type) : type;
    const auto element = readable && inUse && referent ? vectorElementOf(*referent) : std::nullopt;
    if (element) variable.holder = isReference ? Holder::ReferenceToVector : Holder::Vector;
    if (element || (readable && inUse && dwarf_tag(&*type) == DW_TAG_pointer_type)) {
      variable.passing = texts_.front().passingOf(variable.name);
    }

    const std::span<const Dwarf_Op> location = expressionOf(entry, DW_AT_location);
    std::optional<Slot> slot;
    if (const std::optional<Address> fixed = fixedAddressOf(entry)) {
      if (variable.passing != Passing::None)
        slot = {Slot::Base::Zero, static_cast<std::int64_t>(*fixed + bias_)};
    } else if (location.size() == 1) {
      slot = slotOf(location[0]);
    } else if (readable && inUse && findUpperBounds(*type, variable.upperBounds)) {
      slot = slotBehind(location);
    }
    if (!slot) return;
    variable.slot = *slot;
    if (variable.passing != Passing::None)
      variable.pointee = element ? types_.add(*element) : types_.addPointee(*type);
    variable.type =
        variable.upperBounds.empty() ? types_.add(*type) : types_.addElementOfVariableArray(*type);
    if (variable.type != kNoType) layouts_.variables.push_back(std::move(variable));
  }

  // True for a C array all of whose lengths are variables.
  bool findUpperBounds(Dwarf_Die type, std::vector<Slot>& bounds) const {
    if (dwarf_tag(&type) != DW_TAG_array_type) return false;
    for (const Dwarf_Die& dimension : childrenOf(type)) {
      const std::optional<Slot> bound = slotBehind(expressionOf(dimension, DW_AT_upper_bound));
      if (!bound) return false;
      bounds.push_back(*bound);
    }
    return !bounds.empty();
  }

  Address call_;
  Address bias_;
  CodeStyle style_;
  const std::vector<CallText>& texts_;  // the call, then the inlined calls around it
  Layouts& layouts_;
  TypeTable types_;
  std::optional<Slot::Base> frameBase_;
  std::set<std::string> names_;
};

}  // namespace

std::string Answers::to(std::string_view question) {
  if (question.size() != wire::encode(Question{}).size()) return "";
  const auto [topic, address] = wire::decode<Question>(question);
  if (topic == Topic::Line) {
    const SourceLine where = symbolizer_.lineOf(address);
    return where.line == 0 ? "" : wire::encode(FileAndLine{absolutePath(where.file), where.line});
  }
  if (topic == Topic::Caller) return symbolizer_.isUsersCode(address) ? "user" : "";
  if (topic == Topic::Source) return computesSourceAt(address) ? "computed" : "";
  std::string reply = topic == Topic::FortranCalls
                          ? wire::encode(fortranCallsAt(address))
                          : wire::encode(topic == Topic::Frame ? frameAt(address) : globalAt(address));
  return reply.size() <= command_link::kLongestQuestion ? reply : "";
}

std::optional<Answers::CallSite> Answers::callSiteAt(Address returnAddress) {
  Symbolizer::LoadedFile* file = symbolizer_.fileAt(returnAddress - 1);
  if (file == nullptr) return {};
  const Address call = returnAddress - 1 - file->module.bias;
  const std::vector<Dwarf_Die> scopes = file->info->scopesAt(call);
  const std::optional<Dwarf_Die> unit = file->info->unitAt(call);
  if (scopes.empty() || !unit) return {};
  return CallSite{file, call, *unit, scopes};
}

Layouts Answers::frameAt(Address returnAddress) {
  const std::optional<CallSite> site = callSiteAt(returnAddress);
  if (!site) return {};
  std::vector<CallText> texts;
  for (const SourceLine& where : symbolizer_.stack({returnAddress})) {
    const std::vector<std::string>& source = sources_.lines(where.file);
    texts.push_back(isFortran(site->unit) ? CallText::ofFortran(source, where.line)
                                          : CallText(source, where.line, where.column));
  }
  Layouts layouts;
  const Dwarf_Die function = site->scopes.front();
  FrameReader reader(function, site->call, site->file->module.bias, CodeStyle(site->unit, function), texts,
                     layouts);
  reader.addBlock(function, true);
  reader.addGlobalPointers(site->unit);
  return layouts;
}

bool Answers::computesSourceAt(Address returnAddress) {
  const std::optional<CallSite> site = callSiteAt(returnAddress);
  if (!site) return false;
  const SourceLine where = symbolizer_.lineOf(returnAddress);
  return computesSource(sources_.lines(where.file), where.line,
                        CodeStyle(site->unit, site->scopes.front()).optimised);
}

std::vector<WrittenCall> Answers::fortranCallsAt(Address returnAddress) {
  const std::optional<CallSite> site = callSiteAt(returnAddress);
  if (!site || !isFortran(site->unit)) return {};
  const SourceLine where = symbolizer_.lineOf(returnAddress);
  return readFortranCalls(sources_.lines(where.file), where.line, site->unit,
                          {*site->file->info, site->scopes});
}

const std::vector<Answers::StaticVariable>& Answers::staticsOf(Symbolizer::LoadedFile& file) {
  const auto [place, isNew] = statics_.try_emplace(&file);
  if (!isNew) return place->second;
  for (const Dwarf_Die& entry : file.info->staticVariables()) {
    const std::optional<Address> address = fixedAddressOf(entry);
    const std::optional<Dwarf_Die> type = typeOf(entry);
    const std::optional<std::size_t> size = type ? fixedSizeOf(*type) : std::nullopt;
    // The linker gives address 0 to what it has dropped.
    if (!address || *address == 0 || !size) continue;
    const Address begin = *address + file.module.bias;
    place->second.push_back({begin, begin + *size, entry});
  }
  return place->second;
}

Layouts Answers::globalAt(Address address) {
  Symbolizer::LoadedFile* file = symbolizer_.fileAt(address);
  if (file == nullptr) return {};
  const std::vector<StaticVariable>& statics = staticsOf(*file);
  const auto found = std::find_if(statics.begin(), statics.end(), [address](const StaticVariable& variable) {
    return variable.begin <= address && address < variable.end;
  });
  if (found == statics.end()) return {};
  const std::string name = textAttribute(found->entry, DW_AT_name);
  // Fortran's EQUIVALENCE and merged constants overlap. A variable from a header is listed once for each
  // user.
  const bool shared = std::any_of(statics.begin(), statics.end(), [&](const StaticVariable& other) {
    return other.begin < found->end && found->begin < other.end &&
           (other.end != found->end || textAttribute(other.entry, DW_AT_name) != name);
  });
  const std::optional<Dwarf_Die> type = typeOf(found->entry);
  if (shared || name.empty() || !type) return {};
  Layouts layouts;
  const Slot slot{Slot::Base::Zero, static_cast<std::int64_t>(found->begin)};
  layouts.variables.push_back({.name = name, .slot = slot, .type = TypeTable(layouts.types).add(*type)});
  return layouts;
}

}  // namespace mpisim

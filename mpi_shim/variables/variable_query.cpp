#include "mpi_shim/variables/variable_query.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "mpi_shim/variables/frame_walk.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/link/command_link.hpp"
#include "simcore/link/questions.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {
namespace {

Layouts askFor(Topic topic, Address address) {
  const std::string reply = command_link::ask(wire::encode(Question{topic, address}));
  Layouts layouts = reply.empty() ? Layouts{} : wire::decode<Layouts>(reply);
  for (VariableLayout& variable : layouts.variables) {
    if (variable.slot.base == Slot::Base::Zero)
      variable.slot.offset = static_cast<std::int64_t>(this_rank::addressOfSite(variable.slot.offset));
  }
  return layouts;
}

template <Topic kTopic>
bool holdsFor(Address site) {
  static auto& known = *new std::unordered_map<Address, bool>;
  const auto [place, isNew] = known.try_emplace(site);
  if (isNew)
    place->second = !command_link::ask(wire::encode(Question{kTopic, this_rank::siteFor(site)})).empty();
  return place->second;
}

const Layouts& layoutsOf(const StackFrame& frame) {
  static auto& known = *new std::unordered_map<Address, Layouts>;
  const auto [place, isNew] = known.try_emplace(frame.resumesAt);
  if (isNew) place->second = askFor(Topic::Frame, frame.resumesAt);
  return place->second;
}

// An address that lies in no variable is remembered as a stretch of one byte.
const Layouts& layoutsAround(Address global) {
  struct Stretch {
    Address begin = 0;
    Layouts layouts;
  };
  static auto& byEnd = *new std::map<Address, Stretch>;
  if (const auto next = byEnd.upper_bound(global); next != byEnd.end() && next->second.begin <= global) {
    return next->second.layouts;
  }
  Layouts layouts = askFor(Topic::Global, global);
  const VariableLayout* variable = layouts.variables.empty() ? nullptr : &layouts.variables.front();
  const Address begin = variable != nullptr ? variable->slot.offset : global;
  const Address end = begin + (variable != nullptr ? layouts.types[variable->type].size : 1);
  return byEnd.try_emplace(end, Stretch{begin, std::move(layouts)}).first->second.layouts;
}

Address addressOf(const Slot& slot, const StackFrame& frame) {
  switch (slot.base) {
    case Slot::Base::FrameAddress:
      return frame.frameAddress + slot.offset;
    case Slot::Base::FramePointer:
      return frame.framePointer + slot.offset;
    case Slot::Base::StackPointer:
      return frame.stackPointer + slot.offset;
    case Slot::Base::Zero:
      break;
  }
  return slot.offset;
}

Address contentOf(const Slot& slot, const StackFrame& frame) {
  return *reinterpret_cast<const Address*>(addressOf(slot, frame));
}

ScalarType scalarOf(const TypeLayout& type) { return {type.kind, type.size, type.name}; }

// Follows elements and members down to the scalar or container at the offset.
void describeAt(const Layouts& layouts, TypeIndex index, std::size_t offset, DeclaredVariable& variable) {
  const TypeLayout& type = layouts.types[index];
  if (type.element != kNoType) {
    return describeAt(layouts, type.element, offset % layouts.types[type.element].size, variable);
  }
  variable.uniform = variable.uniform && type.kind != ScalarKind::Unknown;
  if (variable.structureSize == 0 && !type.members.empty()) variable.structureSize = type.size;
  variable.container = type.container && offset == 0;
  if (type.kind != ScalarKind::Unknown && offset == 0) variable.scalar = scalarOf(type);
  const auto holds = [&](const TypeLayout::Member& member) {
    return offset - member.offset < layouts.types[member.type].size;
  };
  const auto holders = std::count_if(type.members.begin(), type.members.end(), holds);
  // Programs may take a complex number for two real ones.
  const bool midNumber = offset != 0 && type.kind != ScalarKind::Unknown && type.kind != ScalarKind::Complex;
  if (midNumber || (holders == 0 && type.gapsArePadding))
    variable.scalar = {ScalarKind::Between, 1, type.name};
  if (holders != 1) return;
  const auto member = std::find_if(type.members.begin(), type.members.end(), holds);
  describeAt(layouts, member->type, offset - member->offset, variable);
}

std::optional<DeclaredVariable> variableIn(const Layouts& layouts, const StackFrame& frame, Address address) {
  std::optional<DeclaredVariable> found;
  for (const VariableLayout& layout : layouts.variables) {
    const TypeLayout& type = layouts.types[layout.type];
    const bool sizedAtRunTime = !layout.upperBounds.empty();
    const Address begin = sizedAtRunTime ? contentOf(layout.slot, frame) : addressOf(layout.slot, frame);
    std::size_t size = type.size;
    for (const Slot& bound : layout.upperBounds) size *= contentOf(bound, frame) + 1;
    if (address - begin >= size) continue;
    if (found) return std::nullopt;
    found = {.name = layout.name,
             .type = type.name,
             .begin = begin,
             .end = begin + size,
             .uniform = true,
             .inScope = layout.inScope};
    describeAt(layouts, layout.type, address - begin, *found);
  }
  return found;
}

}  // namespace

std::optional<DeclaredVariable> variableAt(const void* address) {
  const this_rank::Storage storage = this_rank::regionAround(address).storage;
  const auto where = reinterpret_cast<Address>(address);
  const EngineScope engine;
  if (storage == this_rank::Storage::Global || storage == this_rank::Storage::ReadOnly) {
    return variableIn(layoutsAround(where), {}, where);
  }
  const bool inLiveFrame = storage == this_rank::Storage::Stack && address > __builtin_frame_address(0);
  const std::optional<StackFrame> frame = inLiveFrame ? frameHolding(where) : std::nullopt;
  return frame ? variableIn(layoutsOf(*frame), *frame, where) : std::nullopt;
}

bool computesSource(Address site) {
  const EngineScope engine;
  return holdsFor<Topic::Source>(site);
}

Address siteInUsersCode(Address site, Address stackPointer) {
  const EngineScope engine;
  if (this_rank::runsScript || holdsFor<Topic::Caller>(site)) return site;
  const std::optional<StackFrame> frame = frameAbove(stackPointer, holdsFor<Topic::Caller>);
  return frame ? frame->resumesAt : site;
}

std::vector<DeclaredVariable> variablesOfFrame(Address site) {
  const std::optional<StackFrame> frame = frameResumingAt(site);
  if (!frame) return {};
  const Layouts& layouts = layoutsOf(*frame);
  std::vector<DeclaredVariable> variables;
  for (const VariableLayout& layout : layouts.variables) {
    const Address begin = addressOf(layout.slot, *frame);
    const Address end = begin + layouts.types[layout.type].size;
    // A large frame is taken a page at a time.
    if (layout.upperBounds.empty() && end > frame->stackPointer && end <= frame->frameAddress)
      variables.push_back({.name = layout.name, .begin = std::max(begin, frame->stackPointer), .end = end});
  }
  return variables;
}

std::optional<PointerVariable> pointerTo(const void* address, Address blockBegin, Address site) {
  const auto where = reinterpret_cast<Address>(address);
  const EngineScope engine;
  const std::optional<StackFrame> frame = frameResumingAt(site);
  if (!frame) return std::nullopt;
  const Layouts& layouts = layoutsOf(*frame);
  std::optional<PointerVariable> found;
  for (const VariableLayout& layout : layouts.variables) {
    if (layout.passing == Passing::None) continue;
    const Address holder = layout.holder == Holder::ReferenceToVector ? contentOf(layout.slot, *frame)
                                                                      : addressOf(layout.slot, *frame);
    const auto* words = reinterpret_cast<const Address*>(holder);
    const Address value = words[0];
    const bool isVector = layout.holder != Holder::Pointer;
    if (isVector && value != blockBegin) continue;
    if (value < blockBegin || value > where) continue;
    if (layout.pointee == kNoType) return std::nullopt;
    const TypeLayout& type = layouts.types[layout.pointee];
    const bool anywhere = layout.passing == Passing::WithOffset && type.members.empty();
    if (!anywhere && where - value >= type.size) continue;
    DeclaredVariable target{.uniform = true};
    describeAt(layouts, layout.pointee, (where - value) % type.size, target);
    const ScalarKind kind = target.scalar.kind;
    const bool says = isVector || (kind != ScalarKind::Unknown && kind != ScalarKind::Character);
    if (!says || (found && found->pointee.name != target.scalar.name)) {
      return std::nullopt;
    }
    found = {layout.name,
             target.scalar,
             target.uniform,
             isVector && target.container,
             isVector ? words[1] : 0,
             target.structureSize};
  }
  return found;
}

}  // namespace mpisim

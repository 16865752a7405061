// Compares the types that are unpacked with those that were packed. Packed bytes say nothing of their types,
// as programs size their buffers for libraries in which they do not.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/base/fingerprint.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim::check {
namespace {

// Beyond these, packed data goes unchecked.
constexpr std::size_t kMostPartsOfUnit = 65536;
constexpr std::size_t kMostUnits = 4096;

// Packed values of one basic type. They begin where the part before ends.
struct PackedPart {
  MPI_Count end = 0;
  std::uint64_t basicType = 0;
  Origin packer;
};
using PackedParts = std::vector<PackedPart>;

// What a sequence of MPI_Pack calls, or a receive, has left in memory.
struct PackingUnit {
  RankId packedBy = 0;
  bool isWholeMessage = false;
  PackedParts parts;
  std::vector<std::byte> contents;

  // The program may have put other packed data there since. Zeros could be that of any types.
  bool isStillAt(Address address) const {
    const this_rank::Region region = this_rank::regionAround(reinterpret_cast<const void*>(address));
    return address + contents.size() <= region.end &&
           std::equal(contents.begin(), contents.end(), reinterpret_cast<const std::byte*>(address)) &&
           std::ranges::any_of(contents, [](std::byte value) { return value != std::byte{}; });
  }
};

class PackingUnits {
 public:
  using Entry = std::pair<const Address, PackingUnit>;

  // The unit that holds this byte, or null.
  Entry* around(Address address) {
    const auto next = byAddress_.upper_bound(address);
    if (next == byAddress_.begin()) return nullptr;
    Entry& entry = *std::prev(next);
    return address < entry.first + entry.second.contents.size() ? &entry : nullptr;
  }

  void forget(Address begin, Address end) {
    if (const Entry* entry = around(begin)) begin = entry->first;
    byAddress_.erase(byAddress_.lower_bound(begin), byAddress_.lower_bound(end));
  }

  PackingUnit& add(Address address, RankId packedBy) {
    if (byAddress_.size() == kMostUnits) byAddress_.clear();
    return byAddress_[address] = {.packedBy = packedBy};
  }

 private:
  std::map<Address, PackingUnit> byAddress_;
};

// Shared by all ranks and schedules. Its keys are hashes of its values, so no answer depends on what else it
// holds. Needs an EngineScope.
std::unordered_map<std::uint64_t, PackedParts>& sentParts() {
  static auto& known = *new std::unordered_map<std::uint64_t, PackedParts>;
  return known;
}

Address addressOf(Bytes bytes) { return reinterpret_cast<Address>(bytes.data()); }
bool isPacked(std::uint64_t basicType) { return basicType == valueOf(MPI_PACKED); }
// Programs move packed data as any of these.
bool isRaw(std::uint64_t basicType) {
  return isPacked(basicType) || basicType == valueOf(MPI_BYTE) || basicType == valueOf(MPI_CHAR);
}

PackedParts partsOf(const Sent& sent, Bytes data) {
  if (!isRaw(sent.signature.basicType)) {
    if (sent.signature.basicType == 0) return {};
    return {{sent.bytes, sent.signature.basicType, sent.origin}};
  }
  if (sent.signature.hash == 0) return {};
  std::span<const PackedPart> found;
  {
    const EngineScope engine;
    const auto entry = sentParts().find(sent.signature.hash ^ Fingerprint::of(data).low);
    if (entry != sentParts().end()) found = entry->second;
  }
  return {found.begin(), found.end()};
}

struct TypeDifference {
  MPI_Count position = 0;
  PackedPart packed;
  std::uint64_t wantedType = 0;
};

// Of `into` and the packed data from `position` on.
std::optional<TypeDifference> firstDifference(const PackedParts& parts, MPI_Count position,
                                              const Buffer& into) {
  std::optional<TypeDifference> difference;
  auto part = std::ranges::upper_bound(parts, position, {}, &PackedPart::end);
  forEachBasic(*into.type, into.count, [&](const Datatype& basic, MPI_Aint /*offset*/, MPI_Count length) {
    const std::uint64_t wanted = basic.sequence.basicType;
    for (const MPI_Count end = position + length * basic.size;
         !difference && part != parts.end() && position < end;) {
      if (part->basicType != wanted && !isPacked(part->basicType) && !isPacked(wanted))
        difference = {position, *part, wanted};
      position = std::min(end, part->end);
      if (position == part->end) ++part;
    }
  });
  return difference;
}

void reportUnpacked(const TypeDifference& difference, RankId packedBy, const CallRecord* reader) {
  const char* packed = predefinedHandleName(difference.packed.basicType);
  const char* wanted = predefinedHandleName(difference.wantedType);
  const std::string reads = fmt::format("expects {}", wanted);
  reportError(
      {.code = "type-mismatch",
       .message = fmt::format("the packed data holds {} at byte {}, but is read as {}", packed,
                              difference.position, wanted),
       .fix = "Unpack the same types and counts that were packed, in the same order: MPI converts nothing.",
       .places = {reader != nullptr ? placeOf(*reader, reads) : here(reads),
                  placeOf(packedBy, difference.packed.packer, fmt::format("puts {} there", packed))}});
}

void reportOverrun(const PackingUnit& unit, std::size_t end) {
  reportError(
      {.code = "buffer-too-small",
       .message = fmt::format("{} reads up to byte {} of a message of {} bytes", currentCallName(), end,
                              unit.contents.size()),
       .fix = "Unpack only the counts that were packed. If they vary, pack them into the message first.",
       .places = {here(), placeOf(unit.packedBy, unit.parts.back().packer, "the message ends with this")}});
}

}  // namespace

void notePacked(const Buffer& from, Bytes packed, bool continues) {
  if (!rankState().thorough || packed.empty()) return;
  auto& units = rankLocal<PackingUnits>();
  const Address address = addressOf(packed);
  units.forget(address, address + packed.size());
  PackingUnits::Entry* before = continues ? units.around(address - 1) : nullptr;
  const bool isOwn = before != nullptr && before->second.packedBy == port::rank();
  PackingUnit& unit = isOwn ? before->second : units.add(address, port::rank());

  const Origin origin = currentOrigin();
  MPI_Count end = std::ssize(unit.contents);
  unit.isWholeMessage = false;
  unit.contents.insert(unit.contents.end(), packed.begin(), packed.end());
  forEachBasic(*from.type, from.count, [&](const Datatype& basic, MPI_Aint /*offset*/, MPI_Count length) {
    if (unit.parts.size() == kMostPartsOfUnit) return;
    const PackedPart part{end += length * basic.size, basic.sequence.basicType, origin};
    if (!unit.parts.empty() && unit.parts.back().basicType == part.basicType &&
        unit.parts.back().packer.site == origin.site)
      unit.parts.pop_back();
    unit.parts.push_back(part);
  });
}

void unpacking(const void* buffer, Bytes packed, const Buffer& into) {
  auto* units = findRankLocal<PackingUnits>();
  if (units == nullptr || packed.empty()) return;
  const PackingUnits::Entry* entry = units->around(addressOf(packed));
  if (entry == nullptr) entry = units->around(reinterpret_cast<Address>(buffer));
  if (entry == nullptr) return;
  const auto& [address, unit] = *entry;
  const auto difference =
      firstDifference(unit.parts, static_cast<MPI_Count>(addressOf(packed) - address), into);
  const std::size_t end = addressOf(packed) + packed.size() - address;
  // Further on there may be another message.
  const bool overruns = unit.isWholeMessage && end > unit.contents.size() &&
                        end - packed.size() <= unit.contents.size() &&
                        address == reinterpret_cast<Address>(buffer);
  if (!difference && !overruns) return;
  if (unit.isStillAt(address))
    difference ? reportUnpacked(*difference, unit.packedBy, nullptr) : reportOverrun(unit, end);
  units->forget(address, address + 1);
}

Signature packedSignature(const Buffer& sent) {
  auto* units = isRaw(sent.type->sequence.basicType) ? findRankLocal<PackingUnits>() : nullptr;
  const Bytes data(sent.data(), sent.bytes());
  const PackingUnits::Entry* entry =
      units != nullptr && sent.isContiguous() ? units->around(addressOf(data)) : nullptr;
  if (entry == nullptr || entry->first != addressOf(data) || !entry->second.isStillAt(entry->first))
    return sent.signature();

  const PackedParts& parts = entry->second.parts;
  Fingerprint key;
  for (const PackedPart& part : parts) key.add(part.end).add(part.basicType).add(part.packer.site);
  const EngineScope engine;
  sentParts().try_emplace(key.low, parts);
  // Mixed with the data, so that it is not found for another block of the same collective.
  return {key.low ^ Fingerprint::of(data).low, sent.type->sequence.basicType};
}

void packedArrival(const Sent& sent, Bytes data, const Buffer& into, const CallRecord* receiver) {
  const bool staysPacked = isRaw(into.type->sequence.basicType);
  if (data.empty() || (!isPacked(into.type->sequence.basicType) && !isRaw(sent.signature.basicType))) return;
  PackedParts parts = partsOf(sent, data);
  const bool isWhole = !parts.empty() && parts.back().end == std::ssize(data);
  // What was sent may be only the beginning of what was packed.
  const auto last = std::ranges::lower_bound(parts, std::ssize(data), {}, &PackedPart::end);
  if (last != parts.end()) {
    last->end = std::ssize(data);
    parts.erase(last + 1, parts.end());
  }
  if (!staysPacked) {
    if (const auto difference = firstDifference(parts, 0, into))
      reportUnpacked(*difference, sent.rank, receiver);
    return;
  }
  if (!into.isContiguous() || (parts.empty() && findRankLocal<PackingUnits>() == nullptr)) return;
  auto& units = rankLocal<PackingUnits>();
  units.forget(into.begin(), into.begin() + data.size());
  if (parts.empty()) return;
  PackingUnit& unit = units.add(into.begin(), sent.rank);
  unit.contents.assign(data.begin(), data.begin() + parts.back().end);
  unit.parts = std::move(parts);
  unit.isWholeMessage = isWhole;
}

}  // namespace mpisim::shim::check

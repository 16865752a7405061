#include "mpi_shim/misuse/buffer_watch.hpp"

#include <fmt/core.h>

#include "mpi_shim/core/request.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/misuse/freed_buffers.hpp"
#include "mpi_shim/misuse/subject.hpp"
#include "mpi_shim/variables/frame_walk.hpp"
#include "mpi_shim/variables/variable_query.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

using this_rank::Storage;

// Beyond these, checks look at a sample, so that their cost stays in proportion to the communication.
constexpr MPI_Count kMostBytesHashed = 4 << 20;
constexpr int kMostBuffersCompared = 16;

BufferWatch*& treeFor(Access access) {
  return access == Access::Writes ? rankState().pendingWrites : rankState().pendingReads;
}

std::uint64_t sampleOf(const Buffer& buffer) {
  if (!buffer.isContiguous()) return 0;
  const std::byte* data = buffer.data();
  const MPI_Count bytes = buffer.bytes();
  const auto wordAt = [data](MPI_Count offset) {
    std::uint32_t word = 0;
    std::memcpy(&word, data + offset, sizeof word);
    return std::uint64_t{word};
  };
  if (bytes < 4) return std::to_integer<std::uint64_t>(data[0]);
  // Of a double, the high half changes when the low one does not.
  const std::uint64_t first = wordAt(0) << 32 | wordAt(bytes < 8 ? 0 : 4);
  return first * 0x9e3779b97f4a7c15 + wordAt(bytes - 4);
}

std::uint64_t checksumOf(const BufferWatch& watch) {
  const Buffer& buffer = watch.buffer;
  // A receive's buffer is rarely in the cache, so even a sample would cost too much.
  if (!rankState().thorough) return watch.access == Access::Reads ? sampleOf(buffer) : 0;
  if (buffer.bytes() > kMostBytesHashed) return sampleOf(buffer);
  return Fingerprint::of(Packed(buffer).bytes()).low;
}

std::uint32_t identityOf(const DeclaredVariable& variable) {
  const Fingerprint name = Fingerprint::of(std::as_bytes(std::span(variable.name)));
  return static_cast<std::uint32_t>(Fingerprint(name).add(variable.begin).add(variable.end).low) | 1;
}

std::uint32_t identityOf(const this_rank::Region& block) {
  return static_cast<std::uint32_t>((block.begin * 0x9e3779b97f4a7c15 + block.end) * 0xbf58476d1ce4e5b9 >>
                                    32) |
         1;
}

const void* firstByte(const BufferWatch& watch) {
  return reinterpret_cast<const void*>(watch.buffer.begin());
}

bool hasLeftScope(const void* address, std::uint32_t identity, const this_rank::Region& stack) {
  if (rankState().call == nullptr) return false;
  const Address stackPointer = callerStackPointer(currentCall().frame);
  if (reinterpret_cast<Address>(address) < stackPointer && stackPointer <= stack.end) return true;
  if (identity == 0) return false;
  const std::optional<DeclaredVariable> variable = variableAt(address);
  return variable && (!variable->inScope || identityOf(*variable) != identity);
}

Mistake mistakeAbout(const BufferWatch& watch, const char* code, const char* what, const char* fix) {
  return {.code = code,
          .message = fmt::format("the buffer of {} {} before its request completed",
                                 watch.owner->call.info->name, what),
          .fix = fix,
          .places = {placeOf(watch.owner->call, "the buffer belongs to MPI from here"), here("until here")}};
}

[[gnu::cold]] void reportReleased(const BufferWatch& watch, bool freed) {
  Mistake mistake =
      freed
          ? mistakeAbout(
                watch, "buffer-released", "was freed",
                "Free the buffer only after {@1}. A container also frees its elements when it grows or "
                "goes out of scope.")
          : mistakeAbout(watch, "buffer-released", "went out of scope",
                         "Declare the buffer where it lives until after {@1}, or complete the request before "
                         "leaving the block or function that declares it.");
  if (watch.freeing) mistake.places.push_back(*watch.freeing);
  // The memory may be the rank's again, in another role.
  if (watch.access == Access::Writes) stopWithError(std::move(mistake));
  reportError(std::move(mistake));
}

[[gnu::cold]] void reportModified(const BufferWatch& watch) {
  reportError(
      mistakeAbout(watch, "buffer-modified", "was written",
                   watch.access == Access::Reads
                       ? "Leave the buffer unchanged until after {@1}, or give each pending call its own."
                       : "Leave the buffer alone until after {@1}. Initialise it before {@0}."));
}

void begin(BufferWatch& watch) {
  if (watch.buffer.bytes() == 0) return;
  const bool thorough = rankState().thorough;
  watch.active = true;
  watch.checksum = checksumOf(watch);
  watch.indexed = watch.access == Access::Writes || thorough;
  if (watch.indexed) treeFor(watch.access) = interval_tree::insert(treeFor(watch.access), &watch);
  if (watch.indexed) watch.variable = localVariableAt(firstByte(watch));
  if (thorough)
    watch.guard = guardBuffer(watch.buffer, watch.access, BufferGuard::Holder::Request, watch.owner->call);
}

void verify(const BufferWatch& watch) {
  const Fate fate = watch.freeing ? Fate::Freed : fateOf(firstByte(watch), watch.variable);
  if (fate != Fate::Alive) return reportReleased(watch, fate == Fate::Freed);
  if (watch.guard != nullptr && watch.guard->explainsChanges()) return;
  if (checksumOf(watch) != watch.checksum && !rankState().buffersConflicted) reportModified(watch);
}

void forget(BufferWatch& watch) {
  if (watch.indexed) treeFor(watch.access) = interval_tree::erase(treeFor(watch.access), &watch);
  watch.active = watch.indexed = false;
  watch.variable = watch.checksum = 0;
  watch.guard = nullptr;
  watch.freeing = nullptr;
}

[[gnu::cold]] void reportInUse(const BufferWatch& pending, Access access, const char* name) {
  if (pending.freeing) return reportReleased(pending, true);
  const CallRecord& earlier = pending.owner->call;
  if (earlier.site == currentOrigin().site && access == Access::Writes) {
    return reportError(
        {.code = "buffer-in-use",
         .message =
             fmt::format("{} overlaps that of an earlier call from the same line, which is still pending",
                         subjectFor(name)),
         .fix = "If one operation is meant, start it once, before the loop, and again only after it has "
                "completed. "
                "If several are meant, give each its own buffer.",
         .places = {here(), placeOf(earlier, "the request from an earlier pass still owns the memory")}});
  }
  const bool readsTooEarly = access == Access::Reads;
  reportError(
      {.code = readsTooEarly ? "buffer-read-early" : "buffer-in-use",
       .message = fmt::format("{} overlaps memory that a pending {} {}", subjectFor(name), earlier.info->name,
                              pending.access == Access::Writes ? "has yet to fill" : "is still sending"),
       .fix = readsTooEarly
                  ? "Complete the request of {@1} with MPI_Wait before using its data."
                  : "Complete the request of {@1} with MPI_Wait first, or give each call its own buffer.",
       .places = {here(), placeOf(earlier, "this request still owns the memory")}});
}

}  // namespace

std::uint32_t localVariableAt(const void* address) {
  const this_rank::Region region = this_rank::regionAround(address);
  if (region.storage == Storage::Heap) return identityOf(region);
  if (!rankState().thorough || region.storage != Storage::Stack) return 0;
  const std::optional<DeclaredVariable> variable = variableAt(address);
  return variable && variable->inScope ? identityOf(*variable) : 0;
}

Fate fateOf(const void* address, std::uint32_t variable) {
  const this_rank::Region region = this_rank::regionAround(address);
  if (region.storage == Storage::FreedHeap) return Fate::Freed;
  // The freed memory may be part of another block by now.
  if (region.storage == Storage::Heap && variable != 0 && variable != identityOf(region)) return Fate::Freed;
  return region.storage == Storage::Stack && hasLeftScope(address, variable, region) ? Fate::OutOfScope
                                                                                     : Fate::Alive;
}

void notePendingBuffersFreed(const void* block) {
  const this_rank::Region region = this_rank::regionAround(block);
  if (region.storage != Storage::Heap) return;
  auto mark = [&](BufferWatch& pending) {
    // One that only spans the block may have all its parts elsewhere.
    if (pending.begin() >= region.begin && !pending.freeing)
      pending.freeing =
          std::make_unique<Place>(Place{{port::rank()}, this_rank::backtrace(), "", "frees it here"});
    return false;
  };
  for (const Access access : {Access::Reads, Access::Writes})
    interval_tree::search(treeFor(access), region.begin, region.end, mark);
}

void checkNotInUse(const Buffer& buffer, Access access, const char* name) {
  if (buffer.bytes() == 0) return;
  if (rankState().thorough) checkNotGuarded(buffer, access);
  int comparisonsLeft = kMostBuffersCompared;
  auto conflicts = [&](BufferWatch& pending) {
    if (!check::overlap(buffer, pending.buffer)) return --comparisonsLeft == 0;
    rankState().buffersConflicted = true;
    reportInUse(pending, access, name);
    return true;
  };
  if (interval_tree::search(treeFor(Access::Writes), buffer.begin(), buffer.end(), conflicts)) return;
  if (access == Access::Writes)
    interval_tree::search(treeFor(Access::Reads), buffer.begin(), buffer.end(), conflicts);
}

void BufferWatches::add(const Request& owner, const Buffer& buffer, Access access) {
  BufferWatch* watch = &first_;
  if (first_.owner != nullptr) {
    auto added = std::make_unique<BufferWatch>();
    added->next = std::move(first_.next);
    first_.next = std::move(added);
    watch = first_.next.get();
  }
  intrusive_ptr_add_ref(buffer.type);
  watch->buffer = buffer;
  watch->owner = &owner;
  watch->access = access;
}

void BufferWatches::begin() {
  for (BufferWatch* watch = &first_; watch != nullptr && watch->owner != nullptr; watch = watch->next.get()) {
    shim::begin(*watch);
  }
}

void BufferWatches::end() {
  for (BufferWatch* watch = &first_; watch != nullptr; watch = watch->next.get()) {
    if (!watch->active) continue;
    verify(*watch);
    forget(*watch);
  }
}

void BufferWatches::drop() {
  for (BufferWatch* watch = &first_; watch != nullptr; watch = watch->next.get()) {
    if (watch->active) forget(*watch);
  }
}

}  // namespace mpisim::shim

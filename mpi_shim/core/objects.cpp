#include "mpi_shim/core/handles.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/datatypes/datatype.hpp"
#include "simcore/base/fingerprint.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {

void refuseMoreHandles() {
  port::refuse("a rank holds more than 16,777,216 MPI handles at once; free those that it no longer needs",
               currentOrigin());
}

std::uint32_t stampedId(std::uint32_t id, const CallRecord& maker, std::uint64_t distinction) {
  if (id >= kIdsPerKind) refuseMoreHandles();
  if (id >= kStampedIds) return id;
  // Only the place in a page is the same wherever the program is loaded.
  const Fingerprint hash =
      Fingerprint::of(std::as_bytes(std::span(maker.shown))).add(maker.site % 4096).add(distinction).add(0);
  return kIsStamped + hash.low % (kIdsPerKind / kStampedIds) * kStampedIds + id;
}

std::uintptr_t publishObject(Object& object) {
  intrusive_ptr_add_ref(&object);
  object.created = currentOrigin();
  const Call& call = currentCall();
  // The user cannot free what a library keeps for itself.
  if (libraryIsCalling() && object.kind != HandleKind::Message) object.mustBeFreed = false;
  // What a collective makes differs even from what the same line made before.
  const bool isCollective =
      object.kind == HandleKind::Comm || object.kind == HandleKind::Win || object.kind == HandleKind::File;
  const auto* parent = isCollective ? dynamic_cast<const Communicator*>(call.errorSource.get()) : nullptr;
  object.handle = firstHandleOf(object.kind) + stampedId(rankState().objects.add(&object), call.record,
                                                         parent != nullptr ? parent->collectivesBegun : 0);
  return object.handle;
}

void retire(const Object& object) {
  Object& retired = objectAt(object.handle);
  forgetName(retired.handle);
  rankState().objects.remove(idOf(retired.kind, retired.handle));
  retired.handle = 0;
  intrusive_ptr_release(&retired);
}

Object* findObject(HandleKind kind, std::uintptr_t value) {
  if (Object* object = rankState().objects.find(idOf(kind, value)))
    return object->handle == value ? object : nullptr;
  if (kind == HandleKind::Datatype) return const_cast<Datatype*>(findPredefinedType(value));
  if (kind == HandleKind::Comm && value == valueOf(MPI_COMM_WORLD)) return &worldCommunicator();
  if (kind == HandleKind::Comm && value == valueOf(MPI_COMM_SELF)) return &selfCommunicator();
  return nullptr;
}

Object& objectAt(std::uintptr_t value) {
  return *rankState().objects.find(unstamped(value & (kIsStamped | (kIdsPerKind - 1))));
}

Communicator& worldCommunicator() { return rankState().world; }

Communicator& selfCommunicator() {
  RankState& state = rankState();
  if (!state.self) {
    state.self = new Communicator(valueOf(MPI_COMM_SELF));
    state.self->context = deriveContext(0, valueOf(MPI_COMM_SELF), state.world.rank);
    state.self->group = state.self->peers = Group::range(state.world.rank, 1);
  }
  return *state.self;
}

ContextId deriveContext(ContextId parent, std::uint64_t purpose, std::uint64_t detail) {
  return Fingerprint{}.add(parent).add(purpose).add(detail).add(0).low;
}

}  // namespace mpisim::shim

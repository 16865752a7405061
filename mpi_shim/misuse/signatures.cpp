// Compares what was sent with what is received.
#include <fmt/core.h>

#include "mpi_shim/communicators/hints.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/misuse/declared_types.hpp"

namespace mpisim::shim::check {
namespace {

std::vector<Place> placesOf(const Sent& sent, const Buffer& into, const CallRecord* receiver) {
  const std::string expects = "expects " + describeData(into.signature(), into.bytes());
  return {receiver != nullptr ? placeOf(*receiver, expects) : here(expects),
          placeOf(sent.rank, sent.origin, "sends " + describeData(sent.signature, sent.bytes))};
}

// The standard forbids these too, but they work wherever all ranks store data alike.
bool isTolerated(const Signature& sent, const Signature& expected) {
  if (rankState().thorough) return false;
  const std::uint64_t sentType = sent.basicType;
  const std::uint64_t expectedType = expected.basicType;
  if (sentType == valueOf(MPI_BYTE) || expectedType == valueOf(MPI_BYTE)) return true;
  return sentType != 0 && expectedType != 0 &&
         storedAlike(*findPredefinedType(sentType), *findPredefinedType(expectedType));
}

[[gnu::cold]] Mistake mismatch(const Sent& sent, const Buffer& into, const CallRecord* receiver) {
  const Signature expected = into.signature();
  const bool bothMixed = sent.signature.basicType == 0 && expected.basicType == 0;
  return {.code = "type-mismatch",
          .message =
              bothMixed
                  ? "the message's datatype lists other basic types than the receive's"
                  : fmt::format("a message of {} is received as {}", describeData(sent.signature, sent.bytes),
                                expected.basicType != 0 ? predefinedHandleName(expected.basicType)
                                                        : "a mixture of types"),
          .fix =
              "Give {@0} and {@1} the same basic types, in the same order: MPI converts nothing. If they are "
              "not meant for each other, tell the messages apart by their tags.",
          .places = placesOf(sent, into, receiver)};
}

[[gnu::cold]] Mistake truncation(const Sent& sent, const Buffer& into, const CallRecord* receiver) {
  return {.code = "message-truncated",
          .message = fmt::format("a message of {} does not fit a receive for {}",
                                 describeData(sent.signature, sent.bytes),
                                 describeData(into.signature(), into.bytes())),
          .fix =
              "Receive with a count at least as large as the sender's. If the size varies, ask for it first "
              "with MPI_Probe and MPI_Get_count.",
          .places = placesOf(sent, into, receiver)};
}

[[gnu::cold]] void reportDifference(const Sent& sent, const Buffer& into, const CallRecord* receiver,
                                    bool typesDiffer) {
  if (sent.bytes > into.bytes()) {
    const bool blamesTypes = typesDiffer && !isTolerated(sent.signature, into.signature());
    reject(MPI_ERR_TRUNCATE, (blamesTypes ? mismatch : truncation)(sent, into, receiver));
  }
  if (rankState().blamedSite == (receiver != nullptr ? *receiver : currentCall().record).site) return;
  reportTypeMismatch(mismatch(sent, into, receiver), sent.signature, into.signature());
}

}  // namespace

bool typesMatch(const Signature& signature, MPI_Count bytes, const Datatype& into) {
  const std::uint64_t basicType = into.sequence.basicType;
  if (basicType != 0 && basicType == signature.basicType) return true;
  if (bytes == 0 || into.size == 0) return true;
  if (signature.basicType == valueOf(MPI_PACKED) || basicType == valueOf(MPI_PACKED)) return true;
  MPI_Count leftOver = 0;
  const Signature expected = into.sequenceOf(bytes, &leftOver).signature();
  // With one basic type, the hash tells only what was packed into it.
  return leftOver == 0 && expected.basicType == signature.basicType &&
         (expected.basicType != 0 || expected.hash == signature.hash);
}

void arrival(const Sent& sent, const Buffer& into, const CallRecord* receiver) {
  const bool typesDiffer = !typesMatch(sent.signature, sent.bytes, *into.type);
  if (typesDiffer || sent.bytes > into.bytes()) reportDifference(sent, into, receiver, typesDiffer);
}

void arrivalThoroughly(const Sent& sent, Bytes data, const Buffer& into, const CallRecord* receiver) {
  arrival(sent, into, receiver);
  packedArrival(sent, data, into, receiver);
  const auto& comm = static_cast<const Communicator&>(*currentCall().errorSource);
  if (!comm.bansShortMessages || sent.bytes == into.bytes()) return;
  reportBrokenHint(comm, kExactLengthHint, receiver != nullptr ? *receiver : currentCall().record,
                   fmt::format("expects {} and gets {}", describeData(into.signature(), into.bytes()),
                               describeData(sent.signature, sent.bytes)));
}

void reportTypeMismatch(Mistake mistake, const Signature& sent, const Signature& expected) {
  (isTolerated(sent, expected) ? reportWarning : reportError)(std::move(mistake));
}

std::string describeData(const Signature& signature, MPI_Count bytes) {
  const Datatype* basic = findPredefinedType(signature.basicType);
  if (basic == nullptr) return bytes == 0 ? "no data" : fmt::format("{} bytes of mixed types", bytes);
  return fmt::format("{} {}", bytes / basic->size, predefinedHandleName(signature.basicType));
}

}  // namespace mpisim::shim::check

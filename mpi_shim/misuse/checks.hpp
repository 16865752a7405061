// Checks that any family of calls can make. Each rejects the call or reports a finding by itself.
// `name` is that of the parameter, as a string literal.
#pragma once

#include "mpi_shim/core/call.hpp"
#include "mpi_shim/core/communicator.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/buffer_watch.hpp"

namespace mpisim::shim::check {

constexpr int kTagUpperBound = 0x3fffffff;
constexpr int kPortableTagBound = 32767;

// The entry points make these, except for array elements and parameters marked "!".
Communicator& communicator(MPI_Comm handle, const char* name);
const Datatype& datatype(MPI_Datatype handle, const char* name);  // committed
const Datatype& anyDatatype(MPI_Datatype handle, const char* name);
// Predefined or alive, and not the null handle.
void handle(HandleKind kind, std::uintptr_t value, const char* name);
void count(MPI_Count value, const char* name);
void notNegative(MPI_Count value, const char* name, int errorClass = MPI_ERR_ARG);
void notNull(const void* pointer, const char* name);
void tag(int value, const char* name);
// One of `size` ranks, or MPI_PROC_NULL.
void rank(int value, int size, const char* name);

// The memory exists, is large enough and holds that type, and no pending request is to write it.
// MPI_IN_PLACE is rejected, so a call that allows it looks for it first.
void buffer(const Buffer& buffer, Access access, const char* name);
// For a receive, whose message may be shorter than its buffer: goes on even if the memory is too small, and
// returns how many elements exist.
MPI_Count receiveRoom(const Buffer& buffer, const char* name);
inline Buffer receiveBuffer(const Buffer& buffer, const char* name) {
  return {buffer.address, receiveRoom(buffer, name), buffer.type};
}
// An array of arguments is as long as the call says. Checked only where costly checks are on.
void array(const void* elements, MPI_Count count, std::size_t elementSize, const char* name);
// The block that a negative displacement gives does not lie before the memory that `origin` points into.
void negativeDisplacement(const void* origin, bool originHoldsData, const Buffer& block, int index,
                          MPI_Count displacement, const char* name);
// Like `array`, for a result that is a pointer, although C declares the parameter as void*.
void roomForPointer(const void* result, const char* name);
// Whether they have a byte in common.
bool overlap(const Buffer& first, const Buffer& second);

// Data that another call sent.
struct Sent {
  Signature signature;
  MPI_Count bytes = 0;
  RankId rank = 0;
  Origin origin;
};

// Whether the data has the types with which `into` begins. Its length is not compared.
bool typesMatch(const Signature& signature, MPI_Count bytes, const Datatype& into);
// Reports "type-mismatch" and goes on if the types differ; then rejects with MPI_ERR_TRUNCATE if the data
// is longer than `into`. `receiver` is the call that named the buffer, or null for the current one.
void arrival(const Sent& sent, const Buffer& into, const CallRecord* receiver = nullptr);
// What is checked of a message besides, if costly checks are on.
void arrivalThoroughly(const Sent& sent, Bytes data, const Buffer& into, const CallRecord* receiver);
// As an error; under `run`, as a warning if the two are stored alike or one is raw bytes.
void reportTypeMismatch(Mistake mistake, const Signature& sent, const Signature& expected);
// Such as "4 MPI_INT" or "24 bytes of mixed types".
std::string describeData(const Signature& signature, MPI_Count bytes);

// If costly checks are on, a rank remembers the types in its packed buffers, and they travel in the
// signature.
void notePacked(const Buffer& from, Bytes packed, bool continues);
void unpacking(const void* buffer, Bytes packed, const Buffer& into);
Signature packedSignature(const Buffer& sent);
inline Signature sentSignature(const Buffer& sent) {
  return rankState().thorough ? packedSignature(sent) : sent.signature();
}
// Once the data is in `into`.
void packedArrival(const Sent& sent, Bytes data, const Buffer& into, const CallRecord* receiver);

}  // namespace mpisim::shim::check

#include "mpi_shim/fortran/arguments.hpp"

#include <algorithm>
#include <cstring>

#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/core/rank_state.hpp"

// A program that uses a block has its own copy, and these names then refer to that.
extern "C" {
[[gnu::visibility("default"), gnu::aligned(32)]] mpisim::fortran::Sentinels mpisim_sentinels_;
[[gnu::visibility("default"), gnu::aligned(32)]] mpisim::fortran::Sentinels mpisim_f08_sentinels_;
}

namespace mpisim::fortran {
namespace {

template <class Member>
bool is(const void* address, Member Sentinels::*sentinel) {
  return address == &(mpisim_sentinels_.*sentinel) || address == &(mpisim_f08_sentinels_.*sentinel);
}

const shim::Communicator* communicatorOf(const int* comm) {
  if (this_rank::mpiState == nullptr) return nullptr;
  return static_cast<const shim::Communicator*>(shim::findObject(shim::HandleKind::Comm, *comm));
}

const shim::Topology* topologyOf(const int* comm) {
  const shim::Communicator* communicator = communicatorOf(comm);
  const shim::CommunicatorExtras* extras =
      communicator == nullptr ? nullptr : shim::findExtras(*communicator);
  return extras == nullptr ? nullptr : extras->topology.get();
}

// No string that MPI returns starts with this.
constexpr char kUnwritten = '\1';

}  // namespace

void* buffer(void* address) {
  if (is(address, &Sentinels::bottom)) return MPI_BOTTOM;
  if (is(address, &Sentinels::inPlace)) return MPI_IN_PLACE;
  if (is(address, &Sentinels::bufferAutomatic)) return MPI_BUFFER_AUTOMATIC;
  return address;
}

int* weights(int* address) {
  if (is(address, &Sentinels::unweighted)) return MPI_UNWEIGHTED;
  if (is(address, &Sentinels::weightsEmpty)) return MPI_WEIGHTS_EMPTY;
  return address;
}

MPI_Status* status(int* address) {
  if (is(address, &Sentinels::statusIgnore) || is(address, &Sentinels::statusesIgnore))
    return MPI_STATUS_IGNORE;
  return reinterpret_cast<MPI_Status*>(address);
}

Handles::Handles(int* values, MPI_Count count, bool written)
    : values_(values), count_(std::max<MPI_Count>(count, 0)), written_(written) {
  if (count_ > few_.size()) wide_ = new std::uintptr_t[count_];
  for (std::size_t i = 0; i < count_; ++i) wide_[i] = static_cast<unsigned>(values_[i]);
}

Handles::~Handles() {
  for (std::size_t i = 0; written_ && i < count_; ++i) {
    // An array that the call leaves as it is may be a constant.
    if (values_[i] != static_cast<int>(wide_[i])) values_[i] = static_cast<int>(wide_[i]);
  }
  if (wide_ != few_.data()) delete[] wide_;
}

int peersOf(const int* comm) {
  const shim::Communicator* communicator = communicatorOf(comm);
  return communicator == nullptr ? 0 : communicator->peers.size();
}

int sourcesOf(const int* comm) {
  const shim::Topology* topology = topologyOf(comm);
  return topology == nullptr ? 0 : static_cast<int>(topology->sources.size());
}

int destinationsOf(const int* comm) {
  const shim::Topology* topology = topologyOf(comm);
  return topology == nullptr ? 0 : static_cast<int>(topology->destinations.size());
}

Indices::Indices(int* values, int* count) : values_(values), count_(count) {
  *(count_ != nullptr ? count_ : values_) = MPI_UNDEFINED;
}

Indices::~Indices() {
  for (int i = 0; i < (count_ != nullptr ? *count_ : 1); ++i) {
    if (values_[i] != MPI_UNDEFINED) ++values_[i];
  }
}

NarrowAddresses::NarrowAddresses(int* values, int count, bool written)
    : written_(written ? values : nullptr), wide_(values, values + std::max(count, 0)) {}

NarrowAddresses::~NarrowAddresses() {
  if (written_ != nullptr) std::copy(wide_.begin(), wide_.end(), written_);
}

StringIn::StringIn(const char* text, std::size_t length, bool stripLeading) : text_(text, length) {
  text_.erase(text_.find_last_not_of(' ') + 1);
  if (stripLeading) text_.erase(0, text_.find_first_not_of(' '));
}

StringIn::~StringIn() = default;

StringOut::StringOut(char* variable, std::size_t length, int room)
    : variable_(variable), length_(length), text_(std::max(room, 0) + 1, '\0') {
  text_[0] = kUnwritten;
}

StringOut::~StringOut() {
  if (text_[0] == kUnwritten) return;
  std::memset(variable_, ' ', length_);
  text_.copy(variable_, std::min(std::strlen(text_.c_str()), length_));
}

// C's length counts the terminator, and Fortran's does not.
int Info_get_string(MPI_Info info, const char* key, int* length, char* value, int* flag) {
  int room = *length > 0 ? *length + 1 : *length;
  const int code = PMPI_Info_get_string(info, key, &room, value, flag);
  if (code == MPI_SUCCESS && *flag != 0) *length = room - 1;
  return code;
}

}  // namespace mpisim::fortran

// The MPI call that the running rank is in.
#pragma once

#include <array>
#include <span>
#include <string>

#include "mpi_shim/core/object.hpp"

namespace mpisim::shim {

struct Communicator;

// Generated from the table of calls.
struct CallInfo {
  const char* name;
  CallId id;
  // The arguments that reports show, each as a letter for its kind, its name and a comma.
  const char* shown;
};

// Enough to describe a call after it has returned.
struct CallRecord {
  const CallInfo* info = nullptr;
  Address site = 0;
  std::array<std::int32_t, 10> shown{};

  Origin origin() const { return {site, info->id}; }
  // Such as "MPI_Recv(count=100, MPI_FLOAT, source=1, tag=0, MPI_COMM_WORLD)".
  std::string describe() const;
};

// What a function's frame pointer points to.
struct Frame {
  Address callerFramePointer;
  Address returnAddress;
};

// What a call from code that was built for another binary interface brings along.
struct ForeignCall {
  // An array of the caller's, and the translation that the call gets in its place.
  struct Copy {
    void* original;
    void* translated;
    std::size_t count;
    std::size_t originalElementSize;
  };

  const Frame* frame = nullptr;
  Address site = 0;  // in the user's code, which may have called through a library
  std::span<const Copy> copies;
};

// Applies to the next MPI call of this rank.
void callFrom(const ForeignCall& foreign);

struct Call {
  // An aggregate would be cleared as a whole first, by an instruction that is slow to start.
  explicit Call(const CallInfo& info, std::same_as<std::int32_t> auto... shown)
      : record{&info, 0, {shown...}} {}

  CallRecord record;
  const Frame* frame = nullptr;  // of the function that the user's code called
  // Whose handler takes this call's errors. Null for MPI_COMM_SELF's.
  Ref<ErrorSource> errorSource;
  Call* outer = nullptr;  // the call whose callback made this one
  const ForeignCall* foreign = nullptr;
  const Communicator* collectiveOn = nullptr;  // only while the rank has several threads
  bool hasBegun = false;                       // likewise: other threads no longer come first
  bool heardFromOthers = false;
  bool throughBinding = false;  // then its arrays of handles are copies, which last only for the call
};

// An array of int, MPI_Aint or MPI_Count, as the plain and the large-count form of a call take.
class Numbers {
 public:
  Numbers() = default;
  Numbers(const int* values) : values_(values) {}
  Numbers(const MPI_Count* values) : values_(values), wide_(true) {}

  MPI_Count operator[](std::size_t index) const {
    return wide_ ? static_cast<const MPI_Count*>(values_)[index] : static_cast<const int*>(values_)[index];
  }

  const void* data() const { return values_; }
  std::size_t elementSize() const { return wide_ ? sizeof(MPI_Count) : sizeof(int); }

 private:
  const void* values_ = nullptr;
  bool wide_ = false;
};

// Which of a collective's three forms was called.
struct Launch {
  enum class Form : std::uint8_t { Blocking, Nonblocking, Persistent };
  Form form = Form::Blocking;
  MPI_Request* request = nullptr;  // not null, unless blocking
};

// Copies `text` to a user's array of `room` characters, cut to fit, and returns its length there.
int copyString(std::string_view text, char* destination, std::size_t room);

}  // namespace mpisim::shim

// For bindings to other languages: the next MPI call is reported at the caller of the function whose
// __builtin_frame_address(0) is given.
extern "C" [[gnu::visibility("default")]] void mpisim_call_from(const void* frame);

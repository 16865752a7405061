// Put, Get and the atomic calls: each is checked, then queued in the window's outbox.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mpi_shim/api/rma.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/reductions/operation.hpp"
#include "mpi_shim/rma/window.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// Where a call goes.
struct Destination {
  MPI_Win win;
  int rank;
  MPI_Aint displacement;
  MPI_Count count;
  const Datatype& type;
  MPI_Request* request = nullptr;  // for the request-based forms

  Buffer layout() const { return {nullptr, count, &type}; }
};

[[noreturn]] void rejectOutsideEpoch(const Window& window, const char* why, const char* fix) {
  Mistake mistake{"rma-outside-epoch", fmt::format("{} is called {}", currentCallName(), why), fix, {here()}};
  if (window.epochChanged.site != 0) {
    mistake.places.push_back(
        placeOf(port::rank(), window.epochChanged,
                window.epoch == Epoch::None ? "closes the last epoch" : "opens the epoch"));
  }
  reject(MPI_ERR_RMA_SYNC, std::move(mistake));
}

void requireEpoch(const Window& window, const Destination& to) {
  if (window.epoch == Epoch::None) {
    rejectOutsideEpoch(
        window, "while no epoch is open on its window",
        "Put it between two calls of MPI_Win_fence, or between MPI_Win_lock and MPI_Win_unlock.");
  }
  if (window.epoch == Epoch::Locks && !window.locks.contains(to.rank)) {
    rejectOutsideEpoch(window, "for a target whose window is not locked",
                       "Pass MPI_Win_lock the rank of the target, not your own.");
  }
  if (window.epoch == Epoch::Start &&
      !std::binary_search(window.started.begin(), window.started.end(), to.rank)) {
    rejectOutsideEpoch(
        window, "for a target that is not in the group given to MPI_Win_start",
        "Add the target to that group, and this rank to the group of the target's MPI_Win_post.");
  }
  if (to.request != nullptr && window.epoch < Epoch::Locks) {
    rejectOutsideEpoch(window, "without a lock, which the request-based calls need",
                       "Use the form without a request, or open the epoch with MPI_Win_lock.");
  }
}

void requireInWindow(const Window& window, const Destination& to) {
  if (to.displacement < 0 && !window.memory.dynamic) {
    rejectArgument(MPI_ERR_DISP,
                   fmt::format("target_disp is {}, but it must not be negative", to.displacement),
                   "Count target_disp from the start of the target's window.");
  }
  const WindowShape* shape = window.shapeOf(to.rank);
  const ByteRange reach{static_cast<MPI_Aint>(to.layout().begin()), static_cast<MPI_Aint>(to.layout().end())};
  if (shape != nullptr && !shape->holds(to.displacement, reach)) {
    reject(MPI_ERR_RMA_RANGE, outsideWindow(currentCallName(), to.rank, *shape, to.displacement, reach));
  }
}

// As for a message, the data must have the types with which its destination begins, and fit there.
void requireMatch(const Buffer& from, const char* fromSide, const Buffer& into, const char* intoSide) {
  const bool fits = from.bytes() <= into.bytes();
  if (fits && (from.bytes() == 0 || from.type == into.type ||
               check::typesMatch(from.signature(), from.bytes(), *into.type))) {
    return;
  }
  Mistake mistake{fits ? "type-mismatch" : "message-truncated",
                  fmt::format("{} moves {} from its {} into {} at its {}", currentCallName(),
                              check::describeData(from.signature(), from.bytes()), fromSide,
                              check::describeData(into.signature(), into.bytes()), intoSide),
                  fmt::format("Give the same count and datatype for the {} and the {}.", fromSide, intoSide)};
  if (!fits) reject(MPI_ERR_TRUNCATE, std::move(mistake));
  check::reportTypeMismatch(std::move(mistake), from.signature(), into.signature());
}

void requireWritable(const Destination& to) {
  if (!to.type.overlapsItself || to.count == 0) return;
  rejectArgument(MPI_ERR_TYPE, "target_datatype covers some bytes twice, so it cannot be written to",
                 "Build the datatype from blocks that do not overlap.");
}

void requireApart(const Buffer& input, const Buffer& result, const char* name) {
  if (input.bytes() == 0 || result.bytes() == 0 || !check::overlap(input, result)) return;
  rejectArgument(MPI_ERR_BUFFER, fmt::format("{} and result_addr overlap", name),
                 "Give the result a variable of its own.");
}

void queue(Window& window, const Transfer& transfer) {
  // Under a shared lock other ranks' atomic accesses may come between two of ours.
  if (port::exploring() && window.epoch >= Epoch::Locks && transfer.header.showsOrder()) {
    const Outbox::Link* link = window.outbox.find(transfer.target);
    if (link != nullptr && link->showsOrder) {
      window.outbox.sendEarly(transfer.target, passiveEnvelope(window, transfer.target));
    }
  }
  window.outbox.add(transfer);
}

void submit(const Destination& to, AccessHeader header, std::span<const Buffer> sent, const Buffer* result) {
  Window& window = windowOf(to.win);
  check::rank(to.rank, window.comm->size(), "target_rank");
  if (to.rank != MPI_PROC_NULL) requireEpoch(window, to);
  header.origin = currentOrigin();
  header.displacement = to.displacement;
  header.targetBytes = to.layout().bytes();
  header.fetches = result != nullptr;
  for (const Buffer& part : sent) header.sentBytes += part.bytes();

  if (to.rank == MPI_PROC_NULL || header.targetBytes == 0 || (!header.fetches && !header.writes())) {
    if (to.request != nullptr) startFinishedRequest(&window, nullptr, *to.request);
    return;
  }
  requireInWindow(window, to);
  header.mayPoll =
      !header.writes() && header.targetBytes <= kLargestFlag && window.own && currentCallMayPoll();
  window.log.beginAccess(to.rank);
  queue(window, {header, to.rank, to.layout(), header.writes() ? sent : std::span<const Buffer>(),
                 header.fetches ? *result : Buffer()});
  if (to.request != nullptr) {
    window.outbox.sendWithRequest(to.rank, passiveEnvelope(window, to.rank), window, *to.request);
  }
}

void checkSent(const Buffer& origin, const Destination& to) {
  if (to.rank == MPI_PROC_NULL) return;
  check::buffer(origin, Access::Reads, "origin_addr");
  requireMatch(origin, "origin", to.layout(), "target");
  requireWritable(to);
}

void checkFetched(const Buffer& result, const Destination& to, const char* name, const char* side) {
  if (to.rank == MPI_PROC_NULL) return;
  check::buffer(result, Access::Writes, name);
  requireMatch(to.layout(), "target", result, side);
}

void put(const Buffer& origin, const Destination& to) {
  checkSent(origin, to);
  submit(to, {.kind = AccessKind::Put}, {&origin, 1}, nullptr);
}

void get(const Buffer& origin, const Destination& to) {
  checkFetched(origin, to, "origin_addr", "origin");
  submit(to, {.kind = AccessKind::Get}, {}, &origin);
}

AccessHeader atomicHeader(AccessKind kind, MPI_Op op, const Destination& to) {
  if (!isPredefined(op)) {
    rejectArgument(
        MPI_ERR_OP, "one-sided calls cannot use an operation from MPI_Op_create",
        "Use a predefined operation such as MPI_SUM, or get, combine and put under an exclusive lock.");
  }
  if (to.layout().bytes() == 0) return {};
  checkedKernel(op, to.type);
  return {.operation = static_cast<std::uint16_t>(valueOf(op)),
          .element = static_cast<std::uint16_t>(to.type.element->handle),
          .kind = kind};
}

void accumulate(const Buffer& origin, MPI_Op op, const Destination& to) {
  if (op == MPI_NO_OP) {
    rejectArgument(MPI_ERR_OP, "MPI_NO_OP is only for calls that fetch a result",
                   "Use MPI_Get_accumulate or MPI_Fetch_and_op to read atomically.");
  }
  checkSent(origin, to);
  submit(to, atomicHeader(AccessKind::Accumulate, op, to), {&origin, 1}, nullptr);
}

void getAccumulate(const void* address, MPI_Count count, MPI_Datatype type, const Buffer& result, MPI_Op op,
                   const Destination& to) {
  checkFetched(result, to, "result_addr", "result");
  const AccessHeader header = atomicHeader(AccessKind::Accumulate, op, to);
  if (op == MPI_NO_OP) return submit(to, header, {}, &result);
  check::count(count, "origin_count");
  const Buffer origin{address, count, &check::datatype(type, "origin_datatype")};
  checkSent(origin, to);
  if (to.rank != MPI_PROC_NULL) requireApart(origin, result, "origin_addr");
  submit(to, header, {&origin, 1}, &result);
}

bool canBeCompared(const Datatype& type) {
  constexpr std::array kAllowed = {Category::Signed,   Category::Unsigned, Category::FortranInteger,
                                   Category::Logical,  Category::Byte,     Category::AddressInteger,
                                   Category::Character};
  return std::find(kAllowed.begin(), kAllowed.end(), type.category) != kAllowed.end();
}

}  // namespace

void api::Put(const void* origin, MPI_Count count, const Datatype& type, int rank, MPI_Aint displacement,
              MPI_Count targetCount, const Datatype& targetType, MPI_Win win) {
  put({origin, count, &type}, {win, rank, displacement, targetCount, targetType});
}

void api::Rput(const void* origin, MPI_Count count, const Datatype& type, int rank, MPI_Aint displacement,
               MPI_Count targetCount, const Datatype& targetType, MPI_Win win, MPI_Request& request) {
  put({origin, count, &type}, {win, rank, displacement, targetCount, targetType, &request});
}

void api::Get(void* origin, MPI_Count count, const Datatype& type, int rank, MPI_Aint displacement,
              MPI_Count targetCount, const Datatype& targetType, MPI_Win win) {
  get({origin, count, &type}, {win, rank, displacement, targetCount, targetType});
}

void api::Rget(void* origin, MPI_Count count, const Datatype& type, int rank, MPI_Aint displacement,
               MPI_Count targetCount, const Datatype& targetType, MPI_Win win, MPI_Request& request) {
  get({origin, count, &type}, {win, rank, displacement, targetCount, targetType, &request});
}

void api::Accumulate(const void* origin, MPI_Count count, const Datatype& type, int rank,
                     MPI_Aint displacement, MPI_Count targetCount, const Datatype& targetType, MPI_Op op,
                     MPI_Win win) {
  accumulate({origin, count, &type}, op, {win, rank, displacement, targetCount, targetType});
}

void api::Raccumulate(const void* origin, MPI_Count count, const Datatype& type, int rank,
                      MPI_Aint displacement, MPI_Count targetCount, const Datatype& targetType, MPI_Op op,
                      MPI_Win win, MPI_Request& request) {
  accumulate({origin, count, &type}, op, {win, rank, displacement, targetCount, targetType, &request});
}

void api::Get_accumulate(const void* origin, MPI_Count count, MPI_Datatype type, void* result,
                         MPI_Count resultCount, const Datatype& resultType, int rank, MPI_Aint displacement,
                         MPI_Count targetCount, const Datatype& targetType, MPI_Op op, MPI_Win win) {
  getAccumulate(origin, count, type, {result, resultCount, &resultType}, op,
                {win, rank, displacement, targetCount, targetType});
}

void api::Rget_accumulate(const void* origin, MPI_Count count, MPI_Datatype type, void* result,
                          MPI_Count resultCount, const Datatype& resultType, int rank, MPI_Aint displacement,
                          MPI_Count targetCount, const Datatype& targetType, MPI_Op op, MPI_Win win,
                          MPI_Request& request) {
  getAccumulate(origin, count, type, {result, resultCount, &resultType}, op,
                {win, rank, displacement, targetCount, targetType, &request});
}

void api::Fetch_and_op(const void* origin, void* result, const Datatype& type, int rank,
                       MPI_Aint displacement, MPI_Op op, MPI_Win win) {
  if (type.category == Category::Derived) {
    rejectArgument(MPI_ERR_TYPE, "MPI_Fetch_and_op takes only predefined datatypes",
                   "Use MPI_Get_accumulate for a derived datatype.");
  }
  getAccumulate(origin, 1, type.mpiHandle(), {result, 1, &type}, op, {win, rank, displacement, 1, type});
}

void api::Compare_and_swap(const void* origin, const void* compare, void* result, const Datatype& type,
                           int rank, MPI_Aint displacement, MPI_Win win) {
  if (!canBeCompared(type)) {
    rejectArgument(MPI_ERR_TYPE,
                   fmt::format("MPI_Compare_and_swap takes only integer, logical and byte types, not {}",
                               describeHandle(HandleKind::Datatype, type.handle)),
                   "Compare the value's bits as an integer of the same size.");
  }
  const Destination to{win, rank, displacement, 1, type};
  const std::array sent = {Buffer{origin, 1, &type}, Buffer{compare, 1, &type}};
  const Buffer old{result, 1, &type};
  checkSent(sent[0], to);
  checkFetched(old, to, "result_addr", "result");
  if (rank != MPI_PROC_NULL) {
    check::buffer(sent[1], Access::Reads, "compare_addr");
    requireApart(sent[0], old, "origin_addr");
  }
  submit(to, atomicHeader(AccessKind::CompareAndSwap, MPI_REPLACE, to), sent, &old);
}

}  // namespace mpisim::shim

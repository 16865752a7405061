// The Wait and Test families.
#include <fmt/core.h>

#include "mpi_shim/api/requests.hpp"
#include "mpi_shim/core/handles.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/core/status.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/threads/scheduler.hpp"
#include "simcore/base/prefetch.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/machine.hpp"

namespace mpisim::shim {
namespace {

enum class Manner : std::uint8_t {
  Wait,
  Test,
  Peek,  // as Test, but leaves the requests active
};

// Several threads may look at one request, so none of them runs until this one has put back what it finds.
std::span<const Completion> peekBesideThreads(const Await& awaited) {
  const std::span<const Completion> completions = port::direct::wait(awaited);
  if (completions.empty())
    threads::step({threads::Step::Kind::Missed, nullptr, {awaited.origin.call(), awaited.origin.site}});
  return completions;
}

// The active requests among the handles of one call.
class Batch {
 public:
  Batch(const MPI_Request* handles, int count, Manner manner)
      : handles_(const_cast<MPI_Request*>(handles)), count_(count), manner_(manner) {
    if (count > kFew) spilled_.resize(2 * static_cast<std::size_t>(count));
    ids_ = count > kFew ? spilled_.data() : few_.data();
    indices_ = ids_ + count;
    collect();
  }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  bool hasActive() const { return active_ > 0; }

  // Whether all are complete.
  bool settleAll() {
    for (std::uint32_t left = active_; left > 0; left = keepUnfinished(left)) {
      if (!ask(WaitFor::All, left, done_ == left).empty()) {
        done_ = 0;
        continue;
      }
      if (left < active_) rearmFinished();
      return false;
    }
    return true;
  }

  // The indices of those that completed, ascending. Empty only if polling.
  std::span<const std::uint32_t> settleSome(WaitFor mode) {
    for (;;) {
      const std::span<const Completion> completions = ask(mode, active_, done_ > 0);
      if (completions.empty()) return {};
      std::uint32_t finished = 0;
      for (const Completion& completion : completions) {
        const Request& request = at(indices_[completion.position]);
        finished += request.state == Request::State::Done;
        ids_[completion.position] = request.awaited;
      }
      if (finished > 0) return indicesOfFinished(completions);
    }
  }

  // These tell the program of completions. `statuses` may be null.
  void reportOne(std::uint32_t index, MPI_Status* status) {
    const int error = conclude(index);
    release(index, status);
    if (error != MPI_SUCCESS) throw CallFailed{error};
  }

  template <class IndexOf>
  void reportMany(std::size_t count, IndexOf indexOf, MPI_Status* statuses) {
    bool failed = false;
    for (std::size_t i = 0; i < count; ++i) failed |= conclude(indexOf(i)) != MPI_SUCCESS;
    for (std::size_t i = 0; i < count; ++i) {
      const int error = release(indexOf(i), statuses != nullptr ? statuses + i : nullptr);
      if (failed && statuses != nullptr) statuses[i].MPI_ERROR = error;
    }
    if (failed) throw CallFailed{MPI_ERR_IN_STATUS};
  }

 private:
  static constexpr int kFew = 8;

  Request& at(std::uint32_t index) const { return *findRequest(handles_[index]); }

  // Null if the handle is null or its request is inactive.
  Request* findActive(std::uint32_t index) const {
    Request* request = findRequest(handles_[index]);
    return request != nullptr && request->state != Request::State::Inactive ? request : nullptr;
  }

  void collect() {
    int index = 0;
    for (; index < count_; ++index) {
      if (handles_[index] == MPI_REQUEST_NULL) continue;
      Request* request = findRequest(handles_[index]);
      if (request == nullptr || request->abandoned || request->listed) break;
      if (request->state == Request::State::Inactive) continue;
      request->listed = true;
      request->overwrittenBy = {};
      done_ += request->state == Request::State::Done;
      ids_[active_] = request->awaited;
      indices_[active_++] = index;
    }
    for (std::uint32_t i = 0; i < active_; ++i) at(indices_[i]).listed = false;
    if (index < count_) rejectHandleAt(index);
  }

  [[noreturn, gnu::cold]] void rejectHandleAt(int index) const {
    const std::string name = fmt::format("array_of_requests[{}]", index);
    check::handle(HandleKind::Request, valueOf(handles_[index]), name.c_str());
    reject(MPI_ERR_REQUEST,
           {.code = "invalid-handle",
            .message = fmt::format("{} is the same request as an earlier element", name),
            .fix = "Give each call its own element, and set those that are unused to MPI_REQUEST_NULL."});
  }

  // A poll must not miss what the program has already been shown to be complete.
  std::span<const Completion> ask(WaitFor mode, std::uint32_t count, bool knownComplete) {
    const bool polls = manner_ != Manner::Wait && !knownComplete;
    const std::span<const Completion> completions =
        manner_ == Manner::Peek && port::isShared()
            ? peekBesideThreads({count == 1 ? WaitFor::All : mode, polls, currentOrigin(), {ids_, count}})
            : (polls ? port::test : port::wait)(mode, {ids_, count}, currentOrigin());
    if (!completions.empty()) noteHearingFromOthers();
    if (completions.size() > 1) prefetch(completions);
    for (const Completion& completion : completions) advance(at(indices_[completion.position]), completion);
    return completions;
  }

  // Other ranks have pushed all of it out of the cache, and it comes back sooner together.
  [[gnu::always_inline]] void prefetch(std::span<const Completion> completions) const {
    constexpr std::size_t kMost = 32;
    for (const Completion& completion : completions.first(std::min(completions.size(), kMost))) {
      prefetchLines<sizeof(Request) / machine::kCacheLine + 2>(
          reinterpret_cast<Address>(rankState().requests.find(ids_[completion.position])));
      if (!completion.data.empty()) prefetchLines<4>(reinterpret_cast<Address>(completion.data.data()));
    }
  }

  // Moves those with a further stage to the front, and returns their number.
  std::uint32_t keepUnfinished(std::uint32_t count) {
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      const Request& request = at(indices_[i]);
      if (request.state == Request::State::Done) continue;
      std::swap(indices_[kept], indices_[i]);
      ids_[kept++] = request.awaited;
    }
    return kept;
  }

  // The core has forgotten a request that is Done, so it is told again for the next wait.
  static void rearm(Request& request) {
    request.awaited = request.id;
    port::completed(request.id, request.origin());
  }

  void rearmFinished() {
    for (std::uint32_t i = 0; i < active_; ++i) {
      if (at(indices_[i]).state == Request::State::Done) rearm(at(indices_[i]));
    }
  }

  std::span<const std::uint32_t> indicesOfFinished(std::span<const Completion> completions) {
    std::uint32_t* next = ids_;
    for (const Completion& completion : completions) {
      const std::uint32_t index = indices_[completion.position];
      if (at(index).state == Request::State::Done) *next++ = index;
    }
    std::sort(ids_, next);
    return {ids_, next};
  }

  int conclude(std::uint32_t index) {
    Request* request = findActive(index);
    if (request == nullptr) return MPI_SUCCESS;
    try {
      request->conclude(request->result, manner_ == Manner::Peek);
    } catch (const CallFailed& failure) {
      request->result.MPI_ERROR = failure.errorCode;
    }
    if (request->result.MPI_ERROR != MPI_SUCCESS) currentCall().errorSource = request->errorSource;
    return request->result.MPI_ERROR;
  }

  int release(std::uint32_t index, MPI_Status* status) {
    Request* request = findActive(index);
    if (request == nullptr) {
      if (status != nullptr) *status = kEmptyStatus;
      return MPI_SUCCESS;
    }
    const int error = request->result.MPI_ERROR;
    storeStatus(request->result, status);
    if (manner_ == Manner::Peek) {
      rearm(*request);
    } else if (request->persistent) {
      request->state = Request::State::Inactive;
      request->result = {};
    } else {
      delete request;
      handles_[index] = MPI_REQUEST_NULL;
    }
    return error;
  }

  MPI_Request* handles_;
  int count_;
  Manner manner_;
  std::uint32_t active_ = 0;
  std::uint32_t done_ = 0;
  RequestId* ids_;
  std::uint32_t* indices_;  // into `handles_`, in step with `ids_`
  std::vector<std::uint32_t> spilled_;
  std::array<std::uint32_t, 2 * kFew> few_;
};

void completeOne(Manner manner, const MPI_Request& request, int& flag, MPI_Status* status) {
  Batch batch(&request, 1, manner);
  flag = batch.settleAll();
  if (flag) batch.reportOne(0, status);
}

void checkStatuses(const MPI_Status* statuses, int count) {
  if (statuses != nullptr) check::array(statuses, count, sizeof *statuses, "array_of_statuses");
}

// The flags and counts are set before anything is reported, since a report may end the call with an error.
void completeAll(Manner manner, int count, const MPI_Request* requests, int& flag, MPI_Status* statuses) {
  check::array(requests, count, sizeof *requests, "array_of_requests");
  checkStatuses(statuses, count);
  Batch batch(requests, count, manner);
  flag = batch.settleAll();
  if (flag) batch.reportMany(count, std::identity(), statuses);
}

void completeAny(Manner manner, int count, const MPI_Request* requests, int& index, int& flag,
                 MPI_Status* status) {
  check::array(requests, count, sizeof *requests, "array_of_requests");
  Batch batch(requests, count, manner);
  if (!batch.hasActive()) {
    index = MPI_UNDEFINED;
    flag = 1;
    if (status != nullptr) *status = kEmptyStatus;
    return;
  }
  const std::span<const std::uint32_t> finished = batch.settleSome(WaitFor::Any);
  flag = !finished.empty();
  index = flag ? static_cast<int>(finished[0]) : MPI_UNDEFINED;
  if (flag) batch.reportOne(index, status);
}

void completeSome(Manner manner, int count, const MPI_Request* requests, int& outcount, int* indices,
                  MPI_Status* statuses) {
  check::array(requests, count, sizeof *requests, "array_of_requests");
  Batch batch(requests, count, manner);
  if (!batch.hasActive()) {
    outcount = MPI_UNDEFINED;
    return;
  }
  const std::span<const std::uint32_t> finished = batch.settleSome(WaitFor::Some);
  outcount = static_cast<int>(finished.size());
  check::array(indices, outcount, sizeof *indices, "array_of_indices");
  checkStatuses(statuses, outcount);
  std::copy(finished.begin(), finished.end(), indices);
  batch.reportMany(
      finished.size(), [&](std::size_t i) { return finished[i]; }, statuses);
}

}  // namespace

namespace api {

void Wait(MPI_Request& request, MPI_Status* status) {
  int flag = 0;
  completeOne(Manner::Wait, request, flag, status);
}

void Test(MPI_Request& request, int& flag, MPI_Status* status) {
  completeOne(Manner::Test, request, flag, status);
}

void Request_get_status(MPI_Request request, int& flag, MPI_Status* status) {
  completeOne(Manner::Peek, request, flag, status);
}

void Waitall(int count, MPI_Request array_of_requests[], MPI_Status* array_of_statuses) {
  int flag = 0;
  completeAll(Manner::Wait, count, array_of_requests, flag, array_of_statuses);
}

void Testall(int count, MPI_Request array_of_requests[], int& flag, MPI_Status* array_of_statuses) {
  completeAll(Manner::Test, count, array_of_requests, flag, array_of_statuses);
}

void Request_get_status_all(int count, const MPI_Request array_of_requests[], int& flag,
                            MPI_Status* array_of_statuses) {
  completeAll(Manner::Peek, count, array_of_requests, flag, array_of_statuses);
}

void Waitany(int count, MPI_Request array_of_requests[], int& indx, MPI_Status* status) {
  int flag = 0;
  completeAny(Manner::Wait, count, array_of_requests, indx, flag, status);
}

void Testany(int count, MPI_Request array_of_requests[], int& indx, int& flag, MPI_Status* status) {
  completeAny(Manner::Test, count, array_of_requests, indx, flag, status);
}

void Request_get_status_any(int count, const MPI_Request array_of_requests[], int& indx, int& flag,
                            MPI_Status* status) {
  completeAny(Manner::Peek, count, array_of_requests, indx, flag, status);
}

void Waitsome(int incount, MPI_Request array_of_requests[], int& outcount, int array_of_indices[],
              MPI_Status* array_of_statuses) {
  completeSome(Manner::Wait, incount, array_of_requests, outcount, array_of_indices, array_of_statuses);
}

void Testsome(int incount, MPI_Request array_of_requests[], int& outcount, int array_of_indices[],
              MPI_Status* array_of_statuses) {
  completeSome(Manner::Test, incount, array_of_requests, outcount, array_of_indices, array_of_statuses);
}

void Request_get_status_some(int incount, const MPI_Request array_of_requests[], int& outcount,
                             int array_of_indices[], MPI_Status* array_of_statuses) {
  completeSome(Manner::Peek, incount, array_of_requests, outcount, array_of_indices, array_of_statuses);
}

}  // namespace api
}  // namespace mpisim::shim

#include "mpi_shim/rma/outbox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/freed_buffers.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim::shim {
namespace {

// Larger data is copied once, straight between the two ranks, and only `check` watches its buffers.
constexpr MPI_Count kSmallBytes = 2048;

using Loan = Outbox::Loan;
using Flight = Outbox::Flight;

std::uint64_t checksumOf(const Buffer& buffer) { return Fingerprint::of(Packed(buffer).bytes()).low; }

bool isWatched(const Buffer& buffer) { return buffer.bytes() <= kSmallBytes || rankState().thorough; }

// Null unless another rank can reach the data where it is.
Address directAddress(const Buffer& buffer) {
  const bool direct = !isWatched(buffer) && !port::exploring() && buffer.isContiguous() &&
                      this_rank::regionAround(buffer.data()).storage == this_rank::Storage::Heap;
  return direct ? reinterpret_cast<Address>(buffer.data()) : 0;
}

Loan borrow(const Buffer& buffer, Access access, const AccessHeader& header) {
  using enum BufferGuard::Holder;
  const bool watched = isWatched(buffer);
  return {.buffer = buffer,
          .type = buffer.type,
          .origin = header.origin,
          .checksum = watched ? checksumOf(buffer) : 0,
          .variable = localVariableAt(reinterpret_cast<const void*>(buffer.begin())),
          .watched = watched,
          .atomic = header.isAtomic(),
          .guard = guardBuffer(buffer, access, header.isAtomic() ? AtomicCall : OneSidedCall,
                               currentCall().record)};
}

Mistake touchedEarly(const Loan& loan, const char* what, const char* fix) {
  return {
      .code = "rma-buffer-in-use",
      .message = fmt::format("the buffer of the {} at {{@0}} {} before the access was completed at {{@1}}",
                             loan.origin.call(), what),
      .fix = fix,
      .places = {placeOf(port::rank(), loan.origin, "starts to use the buffer"), here("completes it")},
      .notes = {"A one-sided call only starts the transfer. Its buffer belongs to MPI until the next "
                "fence, flush, unlock or MPI_Win_complete."}};
}

// Reports the first, as a loop that reuses one variable would give thousands.
void checkUnchanged(Flight& flight, bool atomicsToo) {
  const auto changed = std::find_if(flight.loans.begin(), flight.loans.end(), [&](const Loan& loan) {
    return loan.watched && (atomicsToo || !loan.atomic) && checksumOf(loan.buffer) != loan.checksum;
  });
  if (changed == flight.loans.end()) return;
  reportError(
      touchedEarly(*changed, "was changed",
                   "Complete the access before you use the buffer again, or give each access its own."));
  for (Loan& loan : flight.loans) loan.watched = false;
}

void checkUntouched(Flight& flight) {
  flight.checked = true;
  for (Loan& loan : flight.loans) {
    const auto* start = reinterpret_cast<const void*>(loan.buffer.begin());
    const Fate fate = fateOf(start, loan.variable);
    if (fate != Fate::Alive) {
      stopWithError(
          withFreeingPlace(touchedEarly(loan, fate == Fate::Freed ? "was freed" : "went out of scope",
                                        "Keep the buffer alive until the access has completed."),
                           start));
    }
    if (const auto guard = std::move(loan.guard); guard != nullptr && guard->explainsChanges())
      loan.watched = false;
  }
  checkUnchanged(flight, true);
}

void land(Flight& flight, Bytes reply) {
  for (Loan& loan : flight.loans) {
    if (loan.landingBytes == 0) continue;
    unpack(reply.first(loan.landingBytes), loan.buffer);
    reply = reply.subspan(loan.landingBytes);
    if (loan.watched && rankState().thorough) loan.checksum = checksumOf(loan.buffer);
  }
}

}  // namespace

class Outbox::AccessRequest final : public Request {
 public:
  explicit AccessRequest(ErrorSource& window) : Request(&window) {}

  void follow(std::list<Flight>& flights) {
    flights_ = &flights;
    flight_ = std::prev(flights.end());
  }
  // A synchronisation call has completed its accesses.
  void detach() {
    if (flight_->awaitsReply) port::completed(id, origin());
    flights_ = nullptr;
  }

  void start() override {
    if (!flight_->awaitsReply) port::completed(id, origin());
  }
  bool complete(const Completion& completion, MPI_Status& /*status*/) override {
    if (flights_ == nullptr) return true;
    checkUntouched(*flight_);
    land(*flight_, completion.data);
    std::exchange(flights_, nullptr)->erase(flight_);
    return true;
  }

 private:
  std::list<Flight>* flights_ = nullptr;
  std::list<Flight>::iterator flight_;
};

void Outbox::add(const Transfer& transfer) {
  AccessHeader header = transfer.header;
  const auto [position, isNew] = links_.try_emplace(transfer.target);
  Link& link = position->second;
  if (isNew) link.first = header.origin;

  for (const Buffer& buffer : transfer.sent) link.loans.push_back(borrow(buffer, Access::Reads, header));
  if (transfer.sent.size() == 1) header.source = directAddress(transfer.sent[0]);
  if (header.source != 0) link.extraBytes += header.sentBytes;
  if (header.fetches) {
    header.result = directAddress(transfer.result);
    link.loans.push_back(borrow(transfer.result, Access::Writes, header));
    if (header.result == 0) link.loans.back().landingBytes = header.targetBytes;
  }
  link.needsReply = link.needsReply || header.fetches || header.sentBytes > kSmallBytes;
  link.showsOrder = link.showsOrder || header.showsOrder();
  appendAccess(link.batch, header, transfer.layout, transfer.sent);
}

Flight& Outbox::launch(int target, Topic topic, BatchHeader envelope, AccessRequest* request) {
  Link& link = links_[target];
  envelope.wantsReply = envelope.wantsReply || link.needsReply;
  if (link.batch.empty()) link.batch.resize(sizeof envelope);
  std::memcpy(link.batch.data(), &envelope, sizeof envelope);
  tell(comm_, target, topic, link.batch, currentOrigin(), std::exchange(link.extraBytes, 0));
  link.batch = Message();
  link.needsReply = link.showsOrder = false;
  link.unconfirmed = !envelope.wantsReply;

  Flight& flight = link.flights.emplace_back();
  flight.loans.swap(link.loans);
  flight.request = request;
  flight.awaitsReply = envelope.wantsReply;
  if (flight.awaitsReply) {
    flight.reply = request != nullptr ? request->id : reserveRequestId();
    expect(flight.reply, comm_, target, Topic::Reply,
           topic == Topic::Fence ? ReceiveRole::Plain : ReceiveRole::ServiceReply);
  }
  if (request != nullptr) request->follow(link.flights);
  return flight;
}

void Outbox::send(int target, Topic topic, BatchHeader envelope) {
  checkUntouched(launch(target, topic, envelope, nullptr));
}

void Outbox::sendEarly(int target, BatchHeader envelope) {
  launch(target, Topic::Passive, envelope, nullptr);
}

void Outbox::sendWithRequest(int target, BatchHeader envelope, ErrorSource& window, MPI_Request& handle) {
  auto request = std::make_unique<AccessRequest>(window);
  launch(target, Topic::Passive, envelope, request.get());
  startRequest(std::move(request), handle);
}

void Outbox::complete(std::span<const int> targets) {
  std::list<Flight> flights;
  for (const int target : targets) {
    if (const auto link = links_.find(target); link != links_.end()) {
      flights.splice(flights.end(), link->second.flights);
    }
  }
  for (Flight& flight : flights) {
    if (!flight.checked) checkUntouched(flight);
  }
  bool landed = false;
  for (Flight& flight : flights) {
    if (flight.awaitsReply) {
      const Bytes reply = awaitCompletion(flight.reply).data;
      landed = landed || !reply.empty();
      land(flight, reply);
      if (flight.request == nullptr) freeRequestId(flight.reply);
    }
    if (flight.request != nullptr) flight.request->detach();
  }
  if (!landed || !rankState().thorough) return;
  // A get may have landed in the buffer of another access. Atomic calls often share a result that nobody
  // reads.
  for (Flight& flight : flights) checkUnchanged(flight, false);
}

void Outbox::forget(std::span<const int> targets) {
  for (const int target : targets) links_.erase(target);
}

const Outbox::Link* Outbox::find(int target) const {
  const auto link = links_.find(target);
  return link == links_.end() ? nullptr : &link->second;
}

std::vector<int> Outbox::targets() const {
  std::vector<int> ranks;
  ranks.reserve(links_.size());
  for (const auto& link : links_) ranks.push_back(link.first);
  return ranks;
}

}  // namespace mpisim::shim

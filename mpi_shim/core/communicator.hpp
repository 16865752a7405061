#pragma once

#include <memory>
#include <string>

#include "mpi_shim/core/object.hpp"
#include "simcore/protocol/group.hpp"

namespace mpisim::shim {

// What few communicators have, such as a topology or hints.
struct CommunicatorDetails {
  virtual ~CommunicatorDetails() = default;
};

struct Communicator final : ErrorSource {
  explicit Communicator(std::uintptr_t predefinedHandle = 0)
      : ErrorSource(HandleKind::Comm, predefinedHandle) {}

  ContextId context = 0;  // of its messages and collectives
  Group group;
  Group peers;  // whom ranks in calls refer to: the remote group, else the same as `group`
  int rank = 0;
  bool isInter = false;
  bool isUnfinished = false;  // the request of its MPI_Comm_idup has not completed
  // What the program's hints promise.
  bool bansAnySource = false;
  bool bansAnyTag = false;
  bool bansShortMessages = false;
  bool messagesOvertake = false;  // only on a machine that makes use of that hint
  std::uint64_t collectivesBegun = 0;
  std::unique_ptr<CommunicatorDetails> details;

  int size() const { return group.size(); }
};

Communicator& worldCommunicator();
Communicator& selfCommunicator();

// The same on every rank that derives it from the same values.
ContextId deriveContext(ContextId parent, std::uint64_t purpose, std::uint64_t detail = 0);

}  // namespace mpisim::shim

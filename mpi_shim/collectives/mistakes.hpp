// What can go wrong in a collective, and how it is put to the user.
#pragma once

#include "mpi_shim/collectives/blocks.hpp"
#include "mpi_shim/collectives/exchange.hpp"

namespace mpisim::shim {

// "name[index] is value", with `rule` as the fix.
[[noreturn]] void rejectElement(int errorCode, const char* name, int index, MPI_Count value,
                                const std::string& rule);

void checkNumbers(Numbers numbers, int length, const char* name);

[[noreturn]] void rejectInPlace(const char* name);
// For a buffer in which MPI_IN_PLACE is right at the root of an intracommunicator.
[[noreturn]] void rejectInPlaceAwayFromRoot(const char* name, int root);
// Whether `buffer` is MPI_IN_PLACE, which an intercommunicator does not allow.
bool meansInPlace(const void* buffer, const Communicator& comm);

// The memory of both must be sound, and no byte may be written twice, or both read and written.
void checkBuffers(const Blocks& sends, const Blocks& receives, CollectiveShape shape);
void checkApart(const Buffer& sent, const Buffer& received);

// Another member's part in a mistake.
struct Partner {
  RankId rank = 0;
  Origin origin;
  Label label;

  static Partner at(int member, const Collective& operation, const Completion& completion,
                    const Label& label) {
    return {operation.members.worldRank(member), completion.contributions[member].origin, label};
  }
};

// In these, `call` is this rank's, or null for the current one.

// Returns true if `into` may hold such data although their labels differ, as with MPI_PACKED. Otherwise it
// reports the difference, and rejects data that does not fit.
bool acceptBlock(const Partner& sender, const Buffer& into, int peers, const CallRecord* call);
// Rejects operands of another length, and reports those of another type.
void reportOperands(const Partner& other, const Label& own, const CallRecord* call);
[[noreturn]] void stopForDisagreement(const Partner& other, const std::string& message,
                                      const std::string& fix);

}  // namespace mpisim::shim

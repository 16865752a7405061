// Checks of single arguments.
#include <fmt/core.h>

#include "mpi_shim/communicators/hints.hpp"
#include "mpi_shim/core/entry.hpp"
#include "mpi_shim/core/handles.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/misuse/large_tags.hpp"
#include "mpi_shim/misuse/subject.hpp"
#include "mpi_shim/variables/variable_query.hpp"

namespace mpisim::shim {
namespace {

struct KindFacts {
  int errorClass;
  std::uintptr_t predefinedRange;  // the ABI keeps this many values for the kind, from its null handle on
  const char* nullAdvice;
};

const KindFacts& factsOf(HandleKind kind) {
  constexpr const char* kUsual = "Create it before this call, and free it only after its last use.";
  static constexpr std::array<KindFacts, 10> kFacts = {{
      {MPI_ERR_COMM, 8,
       "A rank gets MPI_COMM_NULL when it is left out of a new communicator, and from MPI_Comm_free. "
       "Make this call only if the handle differs from MPI_COMM_NULL."},
      {MPI_ERR_TYPE, 0, kUsual},
      {MPI_ERR_OP, 0x20, kUsual},
      {MPI_ERR_GROUP, 8, kUsual},
      {MPI_ERR_INFO, 8, kUsual},
      {MPI_ERR_WIN, 8, kUsual},
      {MPI_ERR_FILE, 8,
       "Check the code that MPI_File_open returns, and close the file only after its last use."},
      {MPI_ERR_REQUEST, 8, "Receive each message from MPI_Mprobe or MPI_Improbe once."},
      {MPI_ERR_ERRHANDLER, 8, kUsual},
      {MPI_ERR_REQUEST, 0,
       "A request becomes MPI_REQUEST_NULL when it completes or is freed. Make this call only before that."},
  }};
  return kFacts[static_cast<std::size_t>(kind)];
}

// What a value that is no valid handle of the wanted kind turns out to be.
std::string describeImpostor(HandleKind kind, std::uintptr_t value) {
  if (const char* predefined = predefinedHandleName(value)) {
    return fmt::format("{}, which is no {}", predefined, nounFor(kind));
  }
  if (idOf(kind, value) < kIdsPerKind) {
    return fmt::format("a copy of a handle whose {} has {}", nounFor(kind),
                       kind == HandleKind::Request ? "already completed or been freed" : "been freed");
  }
  return fmt::format("not a valid {}: it was never set, or has been overwritten", nounFor(kind));
}

[[noreturn, gnu::cold]] void rejectHandle(HandleKind kind, std::uintptr_t value, const char* name) {
  const KindFacts& facts = factsOf(kind);
  if (value == nullHandle(kind)) {
    reject(facts.errorClass,
           {.code = "invalid-handle",
            .message = fmt::format("{} is {}", subjectFor(name), predefinedHandleName(value)),
            .fix = facts.nullAdvice});
  }
  reject(facts.errorClass,
         {.code = "invalid-handle",
          .message = fmt::format("{} is {}", subjectFor(name), describeImpostor(kind, value)),
          .fix = kind == HandleKind::Request
                     ? "Pass only requests that a call has filled in, and set the others to MPI_REQUEST_NULL."
                     : fmt::format("Pass a {} that has been created and not yet freed.", nounFor(kind))});
}

[[noreturn, gnu::cold]] void rejectUncommitted(const Datatype& type, const char* name) {
  reject(MPI_ERR_TYPE,
         {.code = "uncommitted-datatype",
          .message = fmt::format("{} has not been committed", subjectFor(name)),
          .fix = "Call MPI_Type_commit on the datatype after {@1} and before its first use.",
          .places = {here(), placeOf(rankState().world.rank, type.created, "it is made here")}});
}

[[noreturn, gnu::cold]] void rejectUnfinished(const Communicator& comm, const char* name) {
  reject(MPI_ERR_COMM,
         {.code = "invalid-handle",
          .message = fmt::format("{} is used before the request of its {} has completed", subjectFor(name),
                                 comm.created.call()),
          .fix = "Complete the request of {@1} with MPI_Wait before the first use of the new communicator.",
          .places = {here(), placeOf(rankState().world.rank, comm.created, "this only begins to make it")}});
}

std::string describeRanks(int size) {
  return size == 1 ? "the only rank is 0" : fmt::format("the ranks are 0 to {}", size - 1);
}

[[gnu::noinline]] void warnOfComputedSource(int size) {
  reportWarning({.code = "computed-negative-source",
                 .message = fmt::format("the source of {} comes out as -1, but {}", currentCallName(),
                                        describeRanks(size)),
                 .fix = "To wrap around, write (rank - 1 + size) % size. For no neighbour, pass "
                        "MPI_PROC_NULL. For any rank, write MPI_ANY_SOURCE.",
                 .notes = {"Here and in Open MPI, -1 is MPI_ANY_SOURCE and receives from any rank. In MPICH "
                           "it is MPI_PROC_NULL and receives nothing."}});
}

[[gnu::noinline]] void warnOfNullDatatype(const char* name) {
  reportWarning(
      {.code = "invalid-handle",
       .message = fmt::format("{} is MPI_DATATYPE_NULL, which only some libraries accept for a count of 0",
                              subjectFor(name)),
       .fix = "Pass any valid datatype, such as MPI_BYTE."});
}

[[noreturn]] void rejectRank(int errorClass, int value, int size, const char* name) {
  const bool isSource = std::string_view(name) == "source";
  std::string hint;
  if (value == MPI_ANY_SOURCE && !isSource) hint = " (or MPI_ANY_SOURCE, which only a receive may use)";
  if (value == MPI_PROC_NULL) hint = " (MPI_PROC_NULL)";
  if (value == MPI_ROOT) hint = " (MPI_ROOT)";
  if (value == MPI_UNDEFINED) hint = " (MPI_UNDEFINED)";
  rejectArgument(
      errorClass, fmt::format("{} is {}{}, but {}", subjectFor(name), value, hint, describeRanks(size)),
      errorClass == MPI_ERR_ROOT
          ? "Pass the rank of the root within this communicator, the same on every rank."
          : "Keep the rank below the communicator's size, and run with as many ranks as the program "
            "needs. At the end of a row of ranks, wrap around or pass MPI_PROC_NULL.");
}

}  // namespace

std::string subjectFor(std::string_view parameter) {
  const char* call = currentCallName();
  if (parameter == "buf" || parameter == "buffer") return fmt::format("the buffer of {}", call);
  if (parameter == "sendbuf") return fmt::format("the send buffer of {}", call);
  if (parameter == "recvbuf") return fmt::format("the receive buffer of {}", call);
  if (parameter == "comm") return fmt::format("the communicator of {}", call);
  const bool isPhrase = parameter.find(' ') != std::string_view::npos;
  return isPhrase ? fmt::format("{} in {}", parameter, call)
                  : fmt::format("the argument {} of {}", parameter, call);
}

namespace check {

void handle(HandleKind kind, std::uintptr_t value, const char* name) {
  if (kind == HandleKind::Request) {
    const Request* request = findRequest(handleFrom<MPI_Request>(value));
    if (request != nullptr && !request->abandoned) return;
  } else if (findObject(kind, value) != nullptr) {
    return;
  }
  const std::uintptr_t offset = value - nullHandle(kind);
  if (offset > 0 && offset < factsOf(kind).predefinedRange && predefinedHandleName(value) != nullptr) return;
  rejectHandle(kind, value, name);
}

Communicator& communicator(MPI_Comm handle, const char* name) {
  Object* found = findObject(HandleKind::Comm, valueOf(handle));
  if (found == nullptr) rejectHandle(HandleKind::Comm, valueOf(handle), name);
  auto& comm = static_cast<Communicator&>(*found);
  // mpi4py gives each new communicator its error handler at once, which every MPI allows.
  if (comm.isUnfinished &&
      !(libraryIsCalling() && std::string_view(currentCallName()).ends_with("_errhandler")))
    rejectUnfinished(comm, name);
  return comm;
}

const Datatype& anyDatatype(MPI_Datatype handle, const char* name) {
  if (const Datatype* predefined = findPredefinedType(valueOf(handle))) return *predefined;
  const Object* found = findObject(HandleKind::Datatype, valueOf(handle));
  if (found == nullptr) rejectHandle(HandleKind::Datatype, valueOf(handle), name);
  return static_cast<const Datatype&>(*found);
}

const Datatype& datatype(MPI_Datatype handle, const char* name) {
  const Datatype& type = anyDatatype(handle, name);
  if (!type.committed) rejectUncommitted(type, name);
  return type;
}

void count(MPI_Count value, const char* name) { notNegative(value, name, MPI_ERR_COUNT); }

void notNegative(MPI_Count value, const char* name, int errorClass) {
  if (value >= 0) return;
  rejectArgument(errorClass,
                 fmt::format("{} is {}, but must not be negative", subjectFor(name),
                             value == MPI_UNDEFINED ? "MPI_UNDEFINED" : std::to_string(value)),
                 "Check how it is computed, and that it has been set on this rank.");
}

void notNull(const void* pointer, const char* name) {
  if (pointer != nullptr) return;
  if (std::string_view(name) == "status") {
    rejectArgument(
        MPI_ERR_ARG, fmt::format("{} is MPI_STATUS_IGNORE, or a null pointer", subjectFor(name)),
        "Declare an MPI_Status, and pass its address both to the receive or probe and to this call.");
  }
  rejectArgument(MPI_ERR_ARG, fmt::format("{} is a null pointer", subjectFor(name)),
                 "Pass the address of a variable or array, as in &variable.");
}

void roomForPointer(const void* result, const char* name) {
  const std::optional<DeclaredVariable> variable = rankState().thorough ? variableAt(result) : std::nullopt;
  if (!variable || variable->end - reinterpret_cast<Address>(result) >= sizeof(void*)) return;
  stopWithError({.code = "buffer-too-small",
                 .message = fmt::format("{} gets a pointer, which does not fit '{}' ({})", subjectFor(name),
                                        variable->name, variable->type),
                 .fix = "Declare a pointer, such as int *value, and pass &value."});
}

void tag(int value, const char* name) {
  if (value >= 0 && value <= kPortableTagBound) return;
  if (value >= 0 && value <= kTagUpperBound) return noteLargeTag(value);
  rejectArgument(
      MPI_ERR_TAG,
      value == MPI_ANY_TAG
          ? fmt::format("{} is MPI_ANY_TAG, which only a receive may use", subjectFor(name))
          : fmt::format("{} is {}, but tags go from 0 to {}", subjectFor(name), value, kTagUpperBound),
      "Give the message a tag from 0 to 32767, which every MPI library accepts.");
}

void rank(int value, int size, const char* name) {
  if ((value < 0 || value >= size) && value != MPI_PROC_NULL) rejectRank(MPI_ERR_RANK, value, size, name);
}

}  // namespace check

namespace entry {

void natural(int value, const char* name) {
  if (value < 0)
    check::notNegative(value, name, std::string_view(name).ends_with("count") ? MPI_ERR_COUNT : MPI_ERR_ARG);
}

const Datatype& unusualDatatype(MPI_Count count, MPI_Datatype handle, const char* name) {
  if (count > 0 || handle != MPI_DATATYPE_NULL) return check::datatype(handle, name);
  warnOfNullDatatype(name);
  return predefinedType(MPI_BYTE);
}

void unusualPeer(int value, const char* name, const Communicator& comm) {
  check::rank(value, comm.peers.size(), name);
}

void wildcardSource(const Communicator& comm) {
  const CallRecord& call = currentCall().record;
  if (computesSource(call.site)) warnOfComputedSource(comm.peers.size());
  if (comm.bansAnySource) reportBrokenHint(comm, kNoAnySourceHint, call, "uses MPI_ANY_SOURCE");
}

void wildcardTag() {
  const auto& comm = static_cast<const Communicator&>(*currentCall().errorSource);
  if (comm.bansAnyTag) reportBrokenHint(comm, kNoAnyTagHint, currentCall().record, "uses MPI_ANY_TAG");
}

void unusualRoot(int value, const char* name, const Communicator& comm) {
  if (comm.isInter && (value == MPI_ROOT || value == MPI_PROC_NULL)) return;
  rejectRank(MPI_ERR_ROOT, value, comm.peers.size(), name);
}

}  // namespace entry
}  // namespace mpisim::shim

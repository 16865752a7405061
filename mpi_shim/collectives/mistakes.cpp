#include "mpi_shim/collectives/mistakes.hpp"

#include <fmt/core.h>

#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// Beyond this many pairs of stretches, only contiguous ones are searched for aliases.
constexpr std::size_t kMostPairsCompared = 4096;

const char* nameOf(const CallRecord* call) { return call != nullptr ? call->info->name : currentCallName(); }

std::string describe(const Label& label) {
  return label.bytes == 0 ? "nothing" : check::describeData(label.signature, label.bytes);
}

std::vector<Place> placesOf(const CallRecord* call, std::string ownPart, const Partner& other,
                            std::string otherPart) {
  std::vector<Place> places;
  places.push_back(call != nullptr ? placeOf(*call, std::move(ownPart)) : here(std::move(ownPart)));
  if (other.rank != port::rank()) places.push_back(placeOf(other.rank, other.origin, std::move(otherPart)));
  return places;
}

void report(Mistake mistake, const Label& theirs, const Label& own) {
  if (theirs.bytes == own.bytes && theirs.layout == own.layout) {
    check::reportTypeMismatch(std::move(mistake), theirs.signature, own.signature);
  } else {
    reportError(std::move(mistake));
  }
}

// The data has been copied by the time that it is overwritten, so the run can go on.
void objectToAlias(std::string message, std::string fix) {
  Mistake mistake{"aliased-buffers", std::move(message), std::move(fix)};
  if (!errorsAreFatal()) reject(MPI_ERR_BUFFER, std::move(mistake));
  reportError(std::move(mistake));
}

void objectToSharedBuffer() {
  objectToAlias(fmt::format("the send and receive buffers of {} overlap, so MPI may overwrite data before it "
                            "has been sent",
                            currentCallName()),
                "Use two separate buffers, or pass MPI_IN_PLACE where this call allows it.");
}

void objectToOverlappingBlocks(CollectiveShape shape) {
  std::string message =
      fmt::format("two of the blocks that {} receives overlap in recvbuf, so one overwrites the other",
                  currentCallName());
  const char* fix =
      "Make each displacement at least the one before it plus the size of that block. They count elements, "
      "or bytes in the calls that end in w.";
  // The standard forbids this for gathers, and leaves it open for all-to-alls.
  if (shape == CollectiveShape::Alltoall) {
    reportWarning({"aliased-buffers", std::move(message), fix});
  } else {
    objectToAlias(std::move(message), fix);
  }
}

// Sweeps over the contiguous stretches of both sides. True if it objected.
bool findContiguousOverlap(const std::vector<Buffer>& sent, const std::vector<Buffer>& received,
                           CollectiveShape shape) {
  struct Span {
    Address begin;
    Address end;
    bool written;
  };
  std::vector<Span> spans;
  for (const std::vector<Buffer>* side : {&sent, &received}) {
    for (const Buffer& stretch : *side) {
      if (stretch.isContiguous()) spans.push_back({stretch.begin(), stretch.end(), side == &received});
    }
  }
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) { return a.begin < b.begin; });

  Address readUpTo = 0;
  Address writtenUpTo = 0;
  bool readsTwice = false;
  for (const Span& span : spans) {
    if (span.written && span.begin < writtenUpTo) {
      objectToOverlappingBlocks(shape);
      return true;
    }
    if (!span.written && span.begin < readUpTo && shape == CollectiveShape::Scatter) readsTwice = true;
    if (span.begin < (span.written ? readUpTo : writtenUpTo)) {
      objectToSharedBuffer();
      return true;
    }
    Address& reach = span.written ? writtenUpTo : readUpTo;
    reach = std::max(reach, span.end);
  }
  if (readsTwice) {
    reportWarning({"aliased-buffers",
                   fmt::format("two of the blocks that {} sends overlap in sendbuf, which common libraries "
                               "accept but the standard does not",
                               currentCallName()),
                   "Scatter separate blocks, and exchange the elements that neighbours share afterwards."});
  }
  return false;
}

}  // namespace

// Gives the first member whose bytes differ from member 0's, or 0.
Ref<Blob> findDissenter(std::span<const Bytes> values, std::uint64_t /*argument*/) {
  const auto other = std::find_if(values.begin(), values.end(), [&](Bytes value) {
    return !std::equal(value.begin(), value.end(), values[0].begin(), values[0].end());
  });
  const int member = other == values.end() ? 0 : static_cast<int>(other - values.begin());
  return Blob::copyOf(asBytes(member));
}

void rejectElement(int errorCode, const char* name, int index, MPI_Count value, const std::string& rule) {
  rejectArgument(errorCode,
                 fmt::format("{} was called with {}[{}] = {}", currentCallName(), name, index, value), rule);
}

void checkNumbers(Numbers numbers, int length, const char* name) {
  check::notNull(numbers.data(), name);
  check::array(numbers.data(), length, numbers.elementSize(), name);
}

void rejectInPlace(const char* name) {
  reject(
      MPI_ERR_BUFFER,
      {"misplaced-in-place", fmt::format("{} does not take MPI_IN_PLACE as {}", currentCallName(), name),
       "Pass a real buffer here. MPI_IN_PLACE stands for recvbuf at the root of a scatter, and for sendbuf "
       "in gathers, reductions and all-to-alls."});
}

void rejectInPlaceAwayFromRoot(const char* name, int root) {
  reject(MPI_ERR_BUFFER,
         {"misplaced-in-place",
          fmt::format("only the root of {} (rank {}) may pass MPI_IN_PLACE, but another rank passes it too",
                      currentCallName(), root),
          fmt::format("On the other ranks, pass the data itself as {}: rank == {} ? MPI_IN_PLACE : data.",
                      name, root)});
}

bool meansInPlace(const void* buffer, const Communicator& comm) {
  if (buffer != MPI_IN_PLACE) return false;
  if (!comm.isInter) return true;
  reject(MPI_ERR_BUFFER,
         {"misplaced-in-place",
          fmt::format("{} does not take MPI_IN_PLACE on an intercommunicator", currentCallName()),
          "Use separate send and receive buffers."});
}

void checkApart(const Buffer& sent, const Buffer& received) {
  if (check::overlap(sent, received)) objectToSharedBuffer();
}

void checkBuffers(const Blocks& sends, const Blocks& receives, CollectiveShape shape) {
  if (sends.areEven() && receives.areEven()) {
    check::buffer(sends.whole(), Access::Reads,
                  sends.size() > 1 ? "sendbuf (a block for each rank)" : "sendbuf");
    check::buffer(receives.whole(), Access::Writes,
                  receives.size() > 1 ? "recvbuf (a block from each rank)" : "recvbuf");
    checkApart(sends.whole(), receives.whole());
    return;
  }
  const std::vector<Buffer> sent = sends.stretches();
  const std::vector<Buffer> received = receives.stretches();
  for (const Buffer& stretch : sent) check::buffer(stretch, Access::Reads, kSendNames.buffer);
  for (const Buffer& stretch : received) check::buffer(stretch, Access::Writes, kReceiveNames.buffer);
  if (findContiguousOverlap(sent, received, shape)) return;

  if (!rankState().thorough || sent.size() * received.size() > kMostPairsCompared) return;
  for (const Buffer& from : sent) {
    for (const Buffer& into : received) checkApart(from, into);
  }
}

bool acceptBlock(const Partner& sender, const Buffer& into, int peers, const CallRecord* call) {
  const Label& sent = sender.label;
  const Label expected = Label::of(into);
  const bool sameTypes =
      sent.bytes == 0 || expected.bytes == 0 ||
      (sent.bytes > expected.bytes ? sent.signature.basicType == expected.signature.basicType
                                   : check::typesMatch(sent.signature, sent.bytes, *into.type));
  if (sameTypes && sent.bytes == expected.bytes) return true;

  const char* fix =
      "Give sender and receiver the same count: in a collective they must match exactly. If only one rank "
      "knows the count, broadcast it first.";
  if (!sameTypes) {
    fix = "Give sender and receiver the same datatype and count.";
  } else if (expected.bytes == sent.bytes * peers) {
    fix = "The count to receive is the number of elements from each rank, not the total.";
  } else if (sent.bytes == expected.bytes * peers) {
    fix = "The count to send is the number of elements for each rank, not the total.";
  }
  const std::string message =
      sender.rank == port::rank()
          ? fmt::format("in {}, rank {} sends itself {} but expects {}", nameOf(call), sender.rank,
                        describe(sent), describe(expected))
          : fmt::format("in {}, rank {} sends {} but rank {} expects {}", nameOf(call), sender.rank,
                        describe(sent), port::rank(), describe(expected));
  Mistake mistake{"collective-data-mismatch", message, fix,
                  placesOf(call, "expects " + describe(expected), sender, "sends " + describe(sent))};
  if (sent.bytes > expected.bytes) reject(MPI_ERR_TRUNCATE, std::move(mistake));
  report(std::move(mistake), sent, expected);
  return false;
}

void reportOperands(const Partner& other, const Label& own, const CallRecord* call) {
  const Label& theirs = other.label;
  Mistake mistake{"collective-data-mismatch",
                  fmt::format("in {}, rank {} reduces {} but rank {} reduces {}", nameOf(call), port::rank(),
                              describe(own), other.rank, describe(theirs)),
                  "Pass the same count and datatype on every rank.",
                  placesOf(call, "reduces " + describe(own), other, "reduces " + describe(theirs))};
  if (theirs.bytes == own.bytes && theirs.signature == own.signature) {
    mistake.message = fmt::format("in {}, ranks {} and {} pass different recvcounts", nameOf(call),
                                  port::rank(), other.rank);
    mistake.fix = "Pass the same array of counts on every rank.";
  }
  if (theirs.bytes != own.bytes) {
    reject(theirs.bytes > own.bytes ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT, std::move(mistake));
  }
  report(std::move(mistake), theirs, own);
}

void stopForDisagreement(const Partner& other, const std::string& message, const std::string& fix) {
  stopWithError({"collective-arguments-differ", message, fix, placesOf(nullptr, "", other, "")});
}

void agreeOn(Communicator& comm, Bytes value, const char* what) {
  const Fingerprint digest = Fingerprint::of(value);
  const Completion& completion = combineAll(comm, asBytes(digest), Combiner::FindDissenter);
  const int dissenter = readAs<int>(completion.data);
  if (dissenter == 0) return;

  const bool sidesWithFirst = readAs<Fingerprint>(completion.contributions[0].data) == digest;
  const Group members = comm.isInter ? findExtras(comm)->bothGroups : comm.group;
  const int member = sidesWithFirst ? dissenter : 0;
  const Partner other{members.worldRank(member), completion.contributions[member].origin};
  stopForDisagreement(other,
                      fmt::format("ranks {} and {} call {} with different {}", members.worldRank(0),
                                  members.worldRank(dissenter), currentCallName(), what),
                      fmt::format("Pass the same {} on every rank.", what));
}

}  // namespace mpisim::shim

// Small message-passing programs as data, for the explorer and the naive search to run alike.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace mpisim::model {

constexpr int kMostRanks = 4;
constexpr int kSlots = 4;
constexpr int kMostSignals = 3;
constexpr int kAny = -1;

enum class Op : std::uint8_t {
  Send,
  Ssend,
  Rsend,
  Bsend,      // holds its slot, as its room in the buffer
  EagerSend,  // has no request
  Receive,
  Collective,
  Cancel,
  Probe,
  Claim,    // a matched probe; a rank has one claim at a time
  Release,  // receives the claimed message
  Access,   // to the window's byte `peer`, in batch `tag`
  Complete,
  Signal,  // publishes under `tag`, and tells `peer` by a message that orders nothing
  Heed,    // waits for that message, acquires `tag`, and completes the batch of that number
  File,    // see FileUse
  WaitAll,
  WaitAny,
  WaitSome,
  Reclaim,  // frees the slots of buffered sends that are sure to have been received
  SkipIfOdd,
  End
};
enum class PollStyle : std::uint8_t { No, Once, Loop };
enum class Pattern : std::uint8_t { Barrier, Broadcast, Reduce, Scan };
enum class Use : std::uint8_t { Load, Store, Atomic };
// Of one folder that holds the names 0 and 1, given as `peer`. A rank has one file open at a time, and `tag`
// is a place in it.
enum class FileUse : std::uint8_t {
  MakeFolder,
  RemoveFolder,
  List,
  Open,
  Ensure,
  Replace,
  Create,
  Remove,
  Rename,
  Status,
  Read,
  Write,
  Append,
  Truncate,
  Size
};
constexpr int kMostFiles = 6;
constexpr int kLongestFile = 12;

struct Instruction {
  Op op = Op::End;
  int slot = 0;  // for a wait, a mask of slots
  int peer = 0;  // for a skip, how many instructions; for a collective, its root
  int tag = 0;   // for a collective, its number
  PollStyle polling = PollStyle::No;
  Pattern pattern = Pattern::Barrier;
  Use use = Use::Load;
  FileUse fileUse = FileUse::Open;
  bool forgets =
      false;  // its answers, so that states can differ in nothing but what is sure to have happened

  bool sends() const { return op <= Op::EagerSend; }
  bool posts() const { return op <= Op::Collective; }
  bool probes() const { return op == Op::Probe || op == Op::Claim; }
  bool opens() const { return op == Op::File && fileUse >= FileUse::Open && fileUse <= FileUse::Create; }
  bool waits() const { return op >= Op::WaitAll && op <= Op::Reclaim; }
};

using Program = std::vector<std::vector<Instruction>>;
std::string listing(const Program& program);

// All that a rank remembers.
struct Memory {
  std::uint32_t seen = 0;  // a digest of answers
  std::uint8_t next = 0;
  std::uint8_t active = 0;    // a mask of slots
  std::uint8_t buffered = 0;  // those of them with a Bsend
  std::uint8_t claims : 1 = 0;
  std::uint8_t hasFile : 7 = 0;

  void learn(const Instruction& by, std::uint32_t value) {
    if (!by.forgets) seen = (seen * 31 + value) % 1000003;
  }
  void tookFromFiles(const Instruction& by, std::uint32_t result);
  void occupySlot(const Instruction& posted);
  void freeSlot(int slot);
  // Moves past whatever needs no communication, and gives the instruction to carry out.
  Instruction fetch(const std::vector<Instruction>& code);
  std::uint64_t packed() const;
  // Its next instruction and active slots.
  static std::uint64_t positionIn(std::uint64_t packed) { return packed >> 32U & 0xffffU; }
};

constexpr std::uint32_t kCancelled = 77;
inline std::uint32_t digestOf(int source, int tag, std::uint32_t payload) {
  return payload * 16 + source * 2 + tag + 1;
}

// A use of files gives this, or else 0, a size, a mask of names, or a digest of two bytes. One that polls is
// repeated while it fails.
constexpr std::uint32_t kFailed = 1000;
inline std::uint8_t byteWrittenBy(int rank) { return rank + 1; }

using Site = std::uint64_t;
inline Site siteOf(int rank, int instruction) { return rank * 100 + instruction + 1; }

using Tuple = std::array<std::uint64_t, kMostRanks>;  // each rank's packed memory
struct Behaviour {
  std::set<Tuple> outcomes;
  std::set<Tuple> deadlocks;
  std::set<Site> earlyReadySends;
  std::set<std::pair<Site, Site>> races;  // the later access first
};

}  // namespace mpisim::model

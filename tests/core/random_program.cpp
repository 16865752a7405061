#include "tests/core/random_program.hpp"

#include <random>
#include <utility>

namespace mpisim::model {
namespace {

// What a program has besides plain messages and collectives.
enum class Theme : std::uint8_t { None, ReadySends, BufferedSends, Claims, Window, Files, Pools, Count };

class Generator {
 public:
  explicit Generator(std::uint64_t seed)
      : random_(seed), ranks_(2 + below(3)), program_(ranks_), nextSlot_(ranks_) {
    for (Theme& theme : themes_) theme = static_cast<Theme>(below(static_cast<int>(Theme::Count)));
    if (below(3) != 0) themes_[1] = themes_[0];
  }

  Program generate() {
    if (has(Theme::Files) && below(4) != 0) addFileUse(below(ranks_), FileUse::MakeFolder);
    for (int pools = has(Theme::Pools) ? 1 + below(2) : 0; pools > 0; --pools) addPool();
    for (int events = has(Theme::Files) || has(Theme::Pools) ? 1 + below(3) : 2 + below(ranks_ == 4 ? 3 : 4);
         events > 0; --events) {
      if (has(Theme::Files)) addFileUses();
      if (has(Theme::Window) && below(3) != 0) addAccess();
      below(7) == 0 ? addCollective() : addMessage();
      if (below(3) == 0) addWait(below(ranks_));
      if (has(Theme::Claims) && below(2) == 0) program_[busyRank()].push_back({Op::Release});
    }
    if (has(Theme::Window)) addAccess();
    if (has(Theme::Files)) addFileUses();
    const bool forgetful = !has(Theme::None) && below(2) == 0;
    for (std::vector<Instruction>& code : program_) {
      if (code.size() > 1 && below(5) == 0) {
        const int first = below(static_cast<int>(code.size()) - 1);
        if (mayMove(code[first]) && mayMove(code[first + 1])) std::swap(code[first], code[first + 1]);
      }
      if (has(Theme::Claims)) code.push_back({Op::Release});
      if (has(Theme::BufferedSends)) code.push_back({Op::Reclaim, kAllSlots});
      code.push_back({Op::WaitAll, kAllSlots});
      code.push_back({Op::End});
      for (Instruction& each : code)
        each.forgets = forgetful && each.op != Op::Reclaim && (each.op != Op::File || below(2) == 0);
    }
    return program_;
  }

 private:
  static constexpr int kAllSlots = (1 << kSlots) - 1;

  // Collectives keep their order, and an access stays before the signal that has it completed.
  static bool mayMove(const Instruction& each) { return each.op != Op::Collective && each.op != Op::Signal; }

  int below(int limit) { return static_cast<int>(random_() % limit); }
  bool has(Theme theme) const { return themes_[0] == theme || themes_[1] == theme; }
  int busyRank() { return below(2) == 0 ? 0 : below(ranks_); }
  int otherThan(int rank) { return (rank + 1 + below(ranks_ - 1)) % ranks_; }
  PollStyle polling() {
    return below(2) == 0 ? PollStyle::No : below(2) == 0 ? PollStyle::Once : PollStyle::Loop;
  }

  void post(int rank, Instruction instruction, bool mayBlock = true) {
    std::vector<Instruction>& code = program_[rank];
    instruction.slot = nextSlot_[rank]++ % kSlots;
    const Instruction wait{Op::WaitAll, 1 << instruction.slot};
    const bool blocks = below(2) == 0 && mayBlock;
    const bool isMessage = instruction.op != Op::Collective;
    if (nextSlot_[rank] > kSlots) code.push_back(wait);
    if (isMessage && !code.empty() && below(8) == 0) code.push_back({Op::SkipIfOdd, 0, 1});
    code.push_back(instruction);
    if (isMessage && instruction.op != Op::EagerSend && below(14) == 0) {
      if (below(2) == 0) addWait(rank);
      code.push_back({Op::Cancel, instruction.slot});
    }
    if (blocks) code.push_back(wait);
  }

  void addMessage() {
    const int to = busyRank();
    const int from = below(12) == 0 ? to : otherThan(to);
    const int tag = below(4) == 0 ? 1 : 0;
    const Instruction receive{Op::Receive, 0, below(3) != 0 ? kAny : from, below(4) == 0 ? kAny : tag};
    if (has(Theme::ReadySends) && below(3) == 0) return addReadySend(from, {Op::Rsend, 0, to, tag}, receive);
    if (has(Theme::BufferedSends) && below(2) == 0) {
      program_[from].push_back({Op::Reclaim, kAllSlots});
      post(from, {Op::Bsend, 0, to, tag}, false);
    } else {
      post(from, {below(2) == 0 ? Op::Send : below(2) == 0 ? Op::Ssend : Op::EagerSend, 0, to, tag});
    }
    if (below(5) == 0)
      program_[to].push_back(
          {Op::Probe, 0, below(2) == 0 ? kAny : from, below(2) == 0 ? kAny : tag, polling()});
    if (!has(Theme::Claims) || below(2) == 0) return post(to, receive);
    program_[to].push_back({Op::Release});
    program_[to].push_back({Op::Claim, 0, receive.peer, receive.tag, polling()});
  }

  // A wildcard receive for each of two senders, which the messages that follow may overtake.
  void addPool() {
    const int to = busyRank();
    for (int i = 0; i < 2; ++i) post(to, {Op::Receive, 0, kAny}, false);
    const int first = below(ranks_);
    for (int i = 0; i < 2; ++i) post((first + i) % ranks_, {below(6) == 0 ? Op::Ssend : Op::Send, 0, to});
    if (below(2) == 0) addWait(to);
  }

  // What comes between the receive and the send may or may not order them.
  void addReadySend(int from, const Instruction& send, const Instruction& receive) {
    post(send.peer, receive, false);
    if (!std::exchange(hasReadySend_, true)) {
      post(send.peer, {Op::EagerSend, 0, from});
      post(from, {Op::Receive, 0, below(2) == 0 ? kAny : send.peer});
      program_[from].push_back({Op::WaitAll, 1 << (nextSlot_[from] - 1) % kSlots});
    }
    post(from, send);
  }

  void addCollective() {
    const Instruction collective{
        Op::Collective, 0, below(ranks_), collectives_++, PollStyle::No, static_cast<Pattern>(below(4))};
    for (int rank = 0; rank < ranks_; ++rank) post(rank, collective);
  }

  void addWait(int rank) {
    const Op op = below(2) == 0 ? Op::WaitAny : below(2) == 0 ? Op::WaitSome : Op::WaitAll;
    program_[rank].push_back({op, below(2) == 0 ? kAllSlots : 1 + below(kAllSlots), 0, 0, polling()});
  }

  // It is over at once, or when its own rank says so, or when another rank does.
  void addAccess() {
    const int rank = below(ranks_);
    const int ownBatch = kMostSignals + 1 + rank;
    const int batch = below(2) == 0 ? 0 : below(2) == 0 && signals_ < kMostSignals ? ++signals_ : ownBatch;
    std::vector<Instruction>& code = program_[rank];
    const Use use = below(2) == 0 ? Use::Store : below(2) == 0 ? Use::Load : Use::Atomic;
    if (below(2) == 0) code.push_back({.op = Op::Complete, .tag = ownBatch});
    code.push_back({.op = Op::Access, .peer = below(5) == 0 ? 1 : 0, .tag = batch, .use = use});
    if (batch == ownBatch && below(2) == 0) code.push_back({.op = Op::Complete, .tag = batch});
    if (batch == ownBatch || batch == 0) return;
    const int target = otherThan(rank);
    code.push_back({.op = Op::Signal, .peer = target, .tag = batch});
    program_[target].push_back({.op = Op::Heed, .peer = rank, .tag = batch});
  }

  void addFileUse(int rank, FileUse use) {
    const bool polls = use == FileUse::Status && below(3) == 0;
    program_[rank].push_back({.op = Op::File,
                              .peer = below(4) == 0 ? 1 : 0,
                              .tag = below(3),
                              .polling = polls ? PollStyle::Loop : PollStyle::No,
                              .fileUse = use});
  }

  void addFileUses() {
    const auto among = [&](FileUse first, FileUse last) {
      return static_cast<FileUse>(static_cast<int>(first) +
                                  below(static_cast<int>(last) - static_cast<int>(first) + 1));
    };
    const int rank = below(ranks_);
    if (below(3) == 0) return addFileUse(rank, among(FileUse::MakeFolder, FileUse::Status));
    addFileUse(rank, below(2) == 0 ? FileUse::Ensure : among(FileUse::Open, FileUse::Create));
    for (int uses = 1 + below(2); uses > 0; --uses) addFileUse(rank, among(FileUse::Read, FileUse::Size));
    if (below(4) == 0) addFileUse(below(ranks_), FileUse::Status);
  }

  std::mt19937_64 random_;
  int ranks_;
  Program program_;
  std::vector<int> nextSlot_;
  std::array<Theme, 2> themes_{};
  int collectives_ = 0;
  int signals_ = 0;
  bool hasReadySend_ = false;
};

}  // namespace

Program randomProgram(std::uint64_t seed) { return Generator(seed).generate(); }

}  // namespace mpisim::model

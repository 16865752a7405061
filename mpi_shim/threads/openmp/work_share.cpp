#include "mpi_shim/threads/openmp/work_share.hpp"

#include <algorithm>

#include "mpi_shim/threads/openmp/team.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::threads::openmp {
namespace {

Schedule resolved(Schedule schedule, const Member& member) {
  if (schedule.kind == Schedule::Kind::Runtime) schedule = member.task->settings.schedule;
  if (schedule.kind == Schedule::Kind::Auto) return {};
  if (schedule.kind != Schedule::Kind::Static && schedule.chunk == 0) schedule.chunk = 1;
  return schedule;
}

Chunk takeStaticChunk(Member& member) {
  const Loop& loop = member.progress.share->loop;
  const std::uint64_t count = loop.iterations.count;
  const std::uint64_t size = loop.schedule.chunk;
  const std::uint64_t taken = member.progress.staticChunksTaken++;
  if (size == 0) return taken == 0 ? blockOf(count, member.team->size(), member.number) : Chunk{};
  const std::uint64_t index = taken * member.team->size() + member.number;
  if (count == 0 || index > (count - 1) / size) return {};
  return {index * size, index * size + std::min(size, count - index * size)};
}

Chunk takeSharedChunk(WorkShare& share, std::uint64_t members) {
  const std::uint64_t left = share.loop.iterations.count - share.nextIteration;
  std::uint64_t size = share.loop.schedule.chunk;
  if (share.loop.schedule.kind == Schedule::Kind::Guided)
    size = std::max(size, (left + members - 1) / members);
  const std::uint64_t begin = share.nextIteration;
  return {begin, share.nextIteration += std::min(size, left)};
}

// Under `check` a change of threads is dear, and the first chunks are enough to show races between
// neighbours.
bool offersChunk(const WorkShare& share) {
  constexpr std::uint64_t kAlwaysOffered = 256;
  if (!port::exploring() || share.loop.schedule.kind == Schedule::Kind::Guided) return true;
  const std::uint64_t index = share.nextIteration / share.loop.schedule.chunk;
  return index < kAlwaysOffered || index % kAlwaysOffered == 0;
}

void awaitOrderedTurn(const ShareProgress& progress, const Caller& caller) {
  const std::uint64_t& turn = progress.share->orderedTurn;
  step({Step::Kind::Meet, &turn, caller});
  while (turn != progress.chunk.begin) block({Wait::For::Turn, kNoThread, &turn, caller});
}

void passOrderedTurn(ShareProgress& progress) {
  progress.share->orderedTurn = std::exchange(progress.chunk, {}).end;
  progress.orderedParts = 0;
  wake(&progress.share->orderedTurn);
}

}  // namespace

Chunk blockOf(std::uint64_t count, std::uint64_t parts, std::uint64_t part) {
  const auto startOf = [&](std::uint64_t index) {
    return count / parts * index + std::min(index, count % parts);
  };
  return {startOf(part), startOf(part + 1)};
}

WorkShare::~WorkShare() {
  std::free(scratch);
  if (loop.ordered) forget(&orderedTurn);
}

bool enterShare(Member& member, const Loop& loop) {
  std::list<WorkShare>& shares = member.team->shares;
  const std::size_t ahead = shares.size() - member.sharesEntered++;
  if (ahead == 0)
    shares.emplace_back().loop = {loop.iterations, resolved(loop.schedule, member), loop.ordered};
  const bool isNearFront = member.sharesEntered < ahead;
  const auto share = isNearFront ? std::next(shares.begin(), member.sharesEntered - 1)
                                 : std::prev(shares.end(), std::max<std::ptrdiff_t>(ahead, 1));
  member.progress = {&*share};
  return ahead == 0;
}

void leaveShare(Member& member) {
  Team& team = *member.team;
  WorkShare* share = std::exchange(member.progress, {}).share;
  if (share == nullptr || ++share->membersGone < team.size()) return;
  team.shares.pop_front();
  for (Member& each : team.members) --each.sharesEntered;
}

Chunk takeChunk(Member& member, const Caller& caller) {
  ShareProgress& progress = member.progress;
  WorkShare& share = *progress.share;
  if (!progress.chunk.empty()) {
    awaitOrderedTurn(progress, caller);
    passOrderedTurn(progress);
  }
  const bool isStatic = share.loop.schedule.kind == Schedule::Kind::Static;
  if (!isStatic && member.team->size() > 1 && offersChunk(share)) step({Step::Kind::Share, &share, caller});
  const Chunk chunk = isStatic ? takeStaticChunk(member) : takeSharedChunk(share, member.team->size());
  if (share.loop.ordered) progress.chunk = chunk;
  return chunk;
}

bool takeSingle(const Caller& caller) {
  Member& member = self();
  if (member.team->size() == 1) return true;
  // Under `check` the first member holds back: programs that count on it are wrong.
  step({member.number == 0 ? Step::Kind::Share : Step::Kind::Meet, member.team, caller});
  const bool isFirst = enterShare(member);
  leaveShare(member);
  return isFirst;
}

void beginOrdered(const Caller& caller) {
  const ShareProgress& progress = self().progress;
  if (progress.chunk.empty()) return;
  awaitOrderedTurn(progress, caller);
  acquire(&progress.share->orderedTurn);
}

void endOrdered(const Caller& caller) {
  ShareProgress& progress = self().progress;
  if (progress.chunk.empty()) return;
  step({Step::Kind::Meet, &progress.share->orderedTurn, caller});
  release(&progress.share->orderedTurn);
  if (++progress.orderedParts == progress.chunk.end - progress.chunk.begin) passOrderedTurn(progress);
}

void enterNest(Member& member, std::vector<Iterations> loops) {
  std::shared_ptr<LoopNest>& nest = member.progress.share->nest;
  if (!nest) nest = std::make_shared<LoopNest>(std::move(loops));
  member.nest = nest;
}

LoopNest::LoopNest(std::vector<Iterations> loops) : loops_(std::move(loops)) {
  std::uint64_t iterations = 1;
  for (const Iterations& each : loops_) iterations *= each.count;
  posted_.resize(iterations);
}

LoopNest::~LoopNest() {
  for (const std::uint8_t& flag : posted_) forget(&flag);
}

std::uint8_t* LoopNest::flagOf(std::span<const std::uint64_t> indices) {
  std::uint64_t position = 0;
  for (std::size_t depth = 0; depth < loops_.size(); ++depth) {
    if (indices[depth] >= loops_[depth].count) return nullptr;
    position = position * loops_[depth].count + indices[depth];
  }
  return &posted_[position];
}

void LoopNest::post(std::span<const std::uint64_t> indices, const Caller& caller) {
  std::uint8_t* flag = flagOf(indices);
  if (flag == nullptr) return;
  step({Step::Kind::Meet, flag, caller});
  release(flag);
  *flag = 1;
  wake(flag);
}

void LoopNest::await(std::span<const std::uint64_t> indices, const Caller& caller) {
  const std::uint8_t* flag = flagOf(indices);
  if (flag == nullptr) return;
  step({Step::Kind::Meet, flag, caller});
  while (*flag == 0) block({Wait::For::Turn, kNoThread, flag, caller});
  acquire(flag);
}

}  // namespace mpisim::threads::openmp

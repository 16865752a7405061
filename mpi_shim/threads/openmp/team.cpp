#include "mpi_shim/threads/openmp/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::threads::openmp {

// What a rank's threads share.
struct SharedState {
  Environment environment;
  Mutex unnamedCritical{};
  Mutex atomicUpdates{};
  int busyWorkers = 0;
  bool warnedOfLevel = false;
};

namespace {

// The constructors of libraries run before the ranks, on one thread.
SharedState& sharedState() {
  if (!runningAsRank) {
    static auto* const forBoot = new SharedState;
    return *forBoot;
  }
  SharedState*& own = scheduler().openmp;
  if (own == nullptr) own = new SharedState;
  return *own;
}

Member*& currentMember() {
  static Member* inBoot = nullptr;
  return runningAsRank ? scheduler().current().member : inBoot;
}

// Lasts as long as its thread.
[[gnu::noinline]] Member& joinOwnTeam() {
  auto* team = new Team(1, nullptr, environment().settings);
  if (runningAsRank) {
    libc::process().threadExitHandlers.insert(libc::process().threadExitHandlers.begin(),
                                              {[](void* ended, int) {
                                                 currentMember() = nullptr;
                                                 delete static_cast<Team*>(ended);
                                               },
                                               team});
  }
  return *(currentMember() = &team->members.front());
}

constexpr const char* kEndOfRegion = "the end of omp parallel";

void* work(void*) {
  for (Context& thread = scheduler().current();; block({.what = Wait::For::Team})) {
    Team& team = *thread.member->team;
    acquire(&team.body);
    team.body();
    barrier({kEndOfRegion, thread.startedAt});
    thread.member = nullptr;
    if (--team.workersLeft == 0) wake(&team.workersLeft);
  }
}

void warnIfPromisedOneThread(const Caller& caller) {
  const shim::RankState& mpi = shim::rankState();
  if (mpi.phase != shim::Phase::Running || mpi.threadLevel != MPI_THREAD_SINGLE ||
      std::exchange(sharedState().warnedOfLevel, true))
    return;
  port::report({.kind = FindingKind::Warning,
                .code = "thread-level",
                .message = "a parallel region starts threads, but MPI was told that there would be only one",
                .places = {{{port::rank()}, {caller.site}, "", "starts them"},
                           shim::placeOf(port::rank(), mpi.phaseBegan, "this gives MPI_THREAD_SINGLE")},
                .fix = "Start with MPI_Init_thread, and ask for MPI_THREAD_FUNNELED or more."});
}

// The lowest numbers first, so that threadprivate variables stay with their members.
void recruit(Team& team, const Caller& caller) {
  ThreadId next = 0;
  for (Member& member : std::span(team.members).subspan(1)) {
    const std::span<Context* const> all = scheduler().all();
    while (next < all.size() && (all[next] == nullptr || all[next]->wait.what != Wait::For::Team)) ++next;
    Context* worker = next < all.size() ? all[next] : nullptr;
    if (worker != nullptr) {
      scheduler().wake(*worker);
    } else {
      worker = scheduler().start(work, nullptr, environment().stackSize, caller.site);
      if (worker == nullptr)
        libc::refuse(fmt::format("a team of {} threads is more than mpisim has room for", team.size()));
    }
    worker->startedAt = caller.site;
    worker->member = &member;
  }
}

}  // namespace

Team::Team(int size, Member* encountering, const Settings& settings) : outer(encountering), members(size) {
  if (outer != nullptr) {
    level = outer->team->level + 1;
    activeLevel = outer->team->activeLevel + (size > 1 ? 1 : 0);
  }
  const std::vector<int>& threadsByLevel = environment().threadsByLevel;
  for (int number = 0; number < size; ++number) {
    Member& member = members[number];
    member.team = this;
    member.number = number;
    member.implicitTask.settings = settings;
    if (level > 0 && level < std::ssize(threadsByLevel))
      member.implicitTask.settings.threads = threadsByLevel[level];
  }
}

Team::~Team() {
  if (size() == 1) return;
  for (int parity = 0; parity < 2; ++parity, round.advance()) forget(round.object());
  forget(&body);
  forget(&reduction);
}

Member& self() {
  Member* member = currentMember();
  return member != nullptr ? *member : joinOwnTeam();
}

const Environment& environment() { return sharedState().environment; }
Mutex& unnamedCritical() { return sharedState().unnamedCritical; }
Mutex& atomicUpdates() { return sharedState().atomicUpdates; }

int sizeOfNextTeam(int asked) {
  const Member& member = self();
  const Settings& settings = member.task->settings;
  if (!runningAsRank || member.team->activeLevel >= settings.maxActiveLevels) return 1;
  return std::max(
      1, std::min(asked > 0 ? asked : settings.threads, settings.threadLimit - sharedState().busyWorkers));
}

void runParallel(int size, const Caller& caller, std::function<void()> body,
                 const std::function<void(Member&)>& prepare) {
  Member& outer = self();
  const auto made = std::make_unique<Team>(size, &outer, outer.task->settings);
  Team& team = *made;
  team.body = std::move(body);
  if (prepare) std::ranges::for_each(team.members, prepare);
  if (size > 1) {
    step({Step::Kind::Meet, nullptr, caller});
    sharedState().busyWorkers += team.workersLeft = size - 1;
    recruit(team, caller);
    warnIfPromisedOneThread(caller);
    release(&team.body);
  }
  currentMember() = &team.members.front();
  team.body();
  const Caller end{kEndOfRegion, caller.site};
  barrier(end);
  if (team.workersLeft > 0) block({Wait::For::Turn, kNoThread, &team.workersLeft, end});
  sharedState().busyWorkers -= size - 1;
  currentMember() = &outer;
}

void beginSerialRegion() {
  Member& outer = self();
  currentMember() = &(new Team(1, &outer, outer.task->settings))->members.front();
}

void endSerialRegion() {
  barrier({kEndOfRegion});
  const std::unique_ptr<Team> team(self().team);
  currentMember() = team->outer;
}

void runTeams(int teams, int threadLimit, const std::function<void()>& body) {
  Settings& settings = self().task->settings;
  const Settings outer = settings;
  for (int number = 0; number < std::max(teams, 1); ++number, settings = outer) {
    settings.teams = std::max(teams, 1);
    settings.teamNumber = number;
    if (threadLimit > 0) settings.threadLimit = threadLimit;
    body();
  }
}

void barrier(const Caller& caller) {
  Team& team = *self().team;
  if (team.size() == 1 && team.unfinishedTasks == 0) return;
  step({Step::Kind::Meet, &team, caller});
  const void* round = team.round.object();
  release(round);
  ++team.arrived;
  while (!team.round.isOver(round) && (team.arrived < team.size() || team.unfinishedTasks > 0)) {
    if (!runReadyTask(caller)) block({Wait::For::Barrier, kNoThread, &team, caller});
  }
  if (!team.round.isOver(round)) {
    team.arrived = 0;
    team.round.advance();
    wake(&team);
  }
  acquire(round);
}

void* allocateZeros(std::size_t size, std::size_t alignment) {
  // malloc would unwind the stack, to find the line that the block belongs to.
  void* block = runningAsRank ? libc::allocateAt(scheduler().current().startedAt, size, alignment)
                              : std::aligned_alloc(alignment, roundUp(size, alignment));
  if (block == nullptr) runOutOfMemory();
  return std::memset(block, 0, size);
}

void refuseConstruct(const char* construct) {
  libc::refuse(fmt::format("OpenMP's {} is not supported", construct));
}

bool cancel() {
  if (environment().cancels) refuseConstruct("cancel with OMP_CANCELLATION=true");
  return false;
}

}  // namespace mpisim::threads::openmp

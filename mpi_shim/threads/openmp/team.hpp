// mpisim is the OpenMP runtime of its ranks, so it knows exactly what orders their threads. This is the part
// that the interfaces of GCC and Clang share.
#pragma once

#include <functional>
#include <list>

#include "mpi_shim/threads/locks.hpp"
#include "mpi_shim/threads/openmp/tasks.hpp"
#include "mpi_shim/threads/openmp/work_share.hpp"

namespace mpisim::threads::openmp {

struct Team;

// A thread's part in a team.
struct Member {
  Team* team = nullptr;
  int number = 0;
  Task implicitTask;
  Task* task = &implicitTask;  // that it is running
  ShareProgress progress;
  std::uint32_t sharesEntered = 0;  // of Team::shares
  std::shared_ptr<LoopNest> nest;   // that it is in
  // Clang gives these clauses ahead of their regions.
  int nextTeamSize = 0;
  std::pair<int, int> nextLeague;
};

struct Team {
  Team(int size, Member* encountering, const Settings& settings);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  int size() const { return static_cast<int>(members.size()); }

  Member* outer;  // null for the team that a thread is in by itself
  int level = 0;
  int activeLevel = 0;
  std::vector<Member> members;
  std::function<void()> body;
  std::list<WorkShare> shares;  // that some member has yet to leave, oldest first

  int workersLeft = 0;
  int arrived = 0;  // at the barrier
  BarrierRound round;
  std::vector<Task*> readyTasks;
  std::uint64_t unfinishedTasks = 0;
  const void* broadcast = nullptr;  // of copyprivate
  Mutex reduction{};
};

Member& self();
const Environment& environment();

// The size of the team that the current thread would get. `asked` is 0 without a num_threads clause.
int sizeOfNextTeam(int asked);
// Runs `body` on each member of a new team, and `prepare` on each member before any begins.
void runParallel(int size, const Caller& caller, std::function<void()> body,
                 const std::function<void(Member&)>& prepare = {});
// A region that the current thread runs alone, between these two.
void beginSerialRegion();
void endSerialRegion();

// The teams of a league run one after the other. 0 stands for a clause that is absent.
void runTeams(int teams, int threadLimit, const std::function<void()>& body);

// Runs tasks while it waits.
void barrier(const Caller& caller);

// For `critical` without a name, and for atomic updates that the processor cannot make.
Mutex& unnamedCritical();
Mutex& atomicUpdates();

// Memory for the program, which std::free takes back.
void* allocateZeros(std::size_t size, std::size_t alignment);

[[noreturn]] void refuseConstruct(const char* construct);
// Whether a `cancel` has any effect. It refuses if so.
bool cancel();

}  // namespace mpisim::threads::openmp

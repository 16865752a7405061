// The routines of omp.h and omp_lib. Fortran passes by reference, to names that end in an underscore.
#include <algorithm>

#include "mpi_shim/libc/rank_clock.hpp"
#include "mpi_shim/threads/openmp/team.hpp"
#include "mpi_shim/threads/process_threads.hpp"

namespace mpisim::threads::openmp {
namespace {

constexpr std::uint32_t kMonotonic = 0x80000000;

Settings& ownSettings() { return self().task->settings; }

// Null if there is no such level.
const Member* ancestorAt(int level) {
  const Member* member = &self();
  while (member != nullptr && member->team->level != level) member = member->team->outer;
  return member;
}

int narrowed(std::int64_t value) {
  return static_cast<int>(std::clamp<std::int64_t>(value, INT_MIN, INT_MAX));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types
// For those whose two forms take the same.
#define MPISIM_OMP(Result, name, parameters)       \
  [[gnu::alias(#name)]] Result name##_ parameters; \
  Result name parameters

// For those that take one integer.
#define MPISIM_OMP_OF_INTEGER(Result, name, parameter)                           \
  Result name(int parameter);                                                    \
  Result name##_(const int* value) { return name(*value); }                      \
  Result name##_8_(const std::int64_t* value) { return name(narrowed(*value)); } \
  Result name(int parameter)
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
extern "C" {

// clang-format off
MPISIM_OMP(int, omp_get_thread_num, ()) { return self().number; }
MPISIM_OMP(int, omp_get_num_threads, ()) { return self().team->size(); }
MPISIM_OMP(int, omp_get_max_threads, ()) { return std::min(ownSettings().threads, ownSettings().threadLimit); }
MPISIM_OMP(int, omp_get_num_procs, ()) { return processors(); }
MPISIM_OMP(int, omp_get_thread_limit, ()) { return ownSettings().threadLimit; }
MPISIM_OMP(int, omp_in_parallel, ()) { return self().team->activeLevel > 0; }
MPISIM_OMP(int, omp_in_final, ()) { return self().task->isFinal; }
MPISIM_OMP(int, omp_in_explicit_task, ()) { return self().task->parent != nullptr; }
MPISIM_OMP(int, omp_get_level, ()) { return self().team->level; }
MPISIM_OMP(int, omp_get_active_level, ()) { return self().team->activeLevel; }
MPISIM_OMP(int, omp_get_dynamic, ()) { return ownSettings().dynamic; }
MPISIM_OMP(int, omp_get_nested, ()) { return ownSettings().maxActiveLevels > 1; }
MPISIM_OMP(int, omp_get_max_active_levels, ()) { return ownSettings().maxActiveLevels; }
MPISIM_OMP(int, omp_get_supported_active_levels, ()) { return kMostActiveLevels; }
MPISIM_OMP(int, omp_get_cancellation, ()) { return environment().cancels; }
MPISIM_OMP(int, omp_get_num_teams, ()) { return ownSettings().teams; }
MPISIM_OMP(int, omp_get_team_num, ()) { return ownSettings().teamNumber; }
MPISIM_OMP(double, omp_get_wtime, ()) { return runningAsRank ? rank_clock::wallTime() : 0; }
MPISIM_OMP(double, omp_get_wtick, ()) { return 1e-9; }

// Threads are bound to no place, tasks have no priority, and there is no device.
MPISIM_OMP(int, omp_get_proc_bind, ()) { return 0; }
MPISIM_OMP(int, omp_get_num_places, ()) { return 0; }
MPISIM_OMP(int, omp_get_partition_num_places, ()) { return 0; }
MPISIM_OMP(int, omp_get_place_num, ()) { return -1; }
MPISIM_OMP(int, omp_get_max_task_priority, ()) { return 0; }
MPISIM_OMP(int, omp_get_num_devices, ()) { return 0; }
MPISIM_OMP(int, omp_get_default_device, ()) { return 0; }
MPISIM_OMP(int, omp_get_initial_device, ()) { return 0; }
MPISIM_OMP(int, omp_get_device_num, ()) { return 0; }
MPISIM_OMP(int, omp_is_initial_device, ()) { return 1; }
MPISIM_OMP(int, omp_pause_resource, ()) { return 0; }
MPISIM_OMP(int, omp_pause_resource_all, ()) { return 0; }

MPISIM_OMP_OF_INTEGER(void, omp_set_num_threads, threads) { ownSettings().threads = std::max(threads, 1); }
MPISIM_OMP_OF_INTEGER(void, omp_set_dynamic, on) { ownSettings().dynamic = on != 0; }
MPISIM_OMP_OF_INTEGER(void, omp_set_nested, on) { ownSettings().maxActiveLevels = on ? kMostActiveLevels : 1; }
MPISIM_OMP_OF_INTEGER(void, omp_set_max_active_levels, levels) {
  if (levels >= 0) ownSettings().maxActiveLevels = std::min(levels, kMostActiveLevels);
}
MPISIM_OMP_OF_INTEGER(int, omp_get_ancestor_thread_num, level) {
  return ancestorAt(level) != nullptr ? ancestorAt(level)->number : -1;
}
MPISIM_OMP_OF_INTEGER(int, omp_get_team_size, level) {
  return ancestorAt(level) != nullptr ? ancestorAt(level)->team->size() : -1;
}

MPISIM_OMP(void, omp_init_lock, (Mutex* lock)) { *lock = {}; }
MPISIM_OMP(void, omp_init_lock_with_hint, (Mutex* lock)) { *lock = {}; }
MPISIM_OMP(void, omp_destroy_lock, (Mutex* lock)) { forget(lock); }
MPISIM_OMP(void, omp_set_lock, (Mutex* lock)) { lock->lock(MPISIM_CALLER); }
MPISIM_OMP(void, omp_unset_lock, (Mutex* lock)) { lock->unlock(MPISIM_CALLER); }
MPISIM_OMP(int, omp_test_lock, (Mutex* lock)) { return lock->lock(MPISIM_CALLER, Deadline::atOnce()) == 0; }

MPISIM_OMP(void, omp_init_nest_lock, (RecursiveMutex* lock)) { *lock = {}; }
MPISIM_OMP(void, omp_init_nest_lock_with_hint, (RecursiveMutex* lock)) { *lock = {}; }
MPISIM_OMP(void, omp_destroy_nest_lock, (RecursiveMutex* lock)) { forget(lock); }
MPISIM_OMP(void, omp_set_nest_lock, (RecursiveMutex* lock)) { lock->lock(MPISIM_CALLER); }
MPISIM_OMP(void, omp_unset_nest_lock, (RecursiveMutex* lock)) { lock->unlock(MPISIM_CALLER); }
MPISIM_OMP(int, omp_test_nest_lock, (RecursiveMutex* lock)) {
  return lock->lock(MPISIM_CALLER, Deadline::atOnce()) == 0 ? lock->depth() : 0;
}

MPISIM_OMP(void, omp_fulfill_event, (Task* event)) { fulfilEvent(*event, MPISIM_CALLER); }

MPISIM_OMP(void, omp_get_schedule, (std::uint32_t* kind, int* chunk)) {
  const Schedule& schedule = ownSettings().schedule;
  *kind = static_cast<std::uint32_t>(schedule.kind) | schedule.modifier;
  *chunk = static_cast<int>(schedule.chunk);
}
// clang-format on

void omp_get_schedule_8_(std::uint32_t* kind, std::int64_t* chunk) {
  int narrow = 0;
  omp_get_schedule(kind, &narrow);
  *chunk = narrow;
}

void omp_set_schedule(std::uint32_t code, int chunk) {
  using enum Schedule::Kind;
  const auto kind = static_cast<Schedule::Kind>(code & ~kMonotonic);
  if (kind < Static || kind > Auto) return;
  ownSettings().schedule = {kind, code & kMonotonic,
                            static_cast<std::uint64_t>(std::max(chunk, kind == Static ? 0 : 1))};
}
void omp_set_schedule_(const std::uint32_t* code, const int* chunk) { omp_set_schedule(*code, *chunk); }
void omp_set_schedule_8_(const std::uint32_t* code, const std::int64_t* chunk) {
  omp_set_schedule(*code, narrowed(*chunk));
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace mpisim::threads::openmp

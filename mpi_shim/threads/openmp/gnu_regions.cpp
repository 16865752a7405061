// GCC's calls for parallel regions, loops and synchronisation.
#include <cstdarg>

#include "mpi_shim/threads/openmp/gnu.hpp"

namespace mpisim::threads::openmp {
namespace {

using Body = void (*)(void*);
using Unsigned = unsigned long long;
using enum Schedule::Kind;

Iterations signedLoop(long first, long limit, long stride) {
  return Iterations::between(first, limit, stride, stride > 0);
}

// GCC gives the kind of schedule as a number here, with flags in the upper bits.
Schedule::Kind kindOfSchedule(long code) {
  const auto kind = static_cast<Schedule::Kind>(code & 0xff);
  return kind == Auto ? Runtime : kind;
}

Loop sectionsLoop(unsigned count) { return {{1, 1, count}, {Dynamic, 0, 1}}; }

template <class Integer>
bool nextChunk(Integer* begin, Integer* end, const Caller& caller) {
  Member& member = self();
  const Chunk chunk = takeChunk(member, caller);
  const Iterations& iterations = member.progress.share->loop.iterations;
  if (chunk.empty()) return false;
  *begin = static_cast<Integer>(iterations.at(chunk.begin));
  *end = static_cast<Integer>(iterations.at(chunk.end));
  return true;
}

// What some constructs ask for beside their iterations.
struct Extras {
  std::uintptr_t* reductions = nullptr;
  void** scratch = nullptr;  // it holds the size, and gets the address
};

void addReductions(Member& member, std::uintptr_t* words) {
  WorkShare& share = *member.progress.share;
  if (share.reductions == nullptr) {
    allocateGnuReductions(words, member.team->size());
    share.reductions = words;
  } else {
    shareGnuReductions(words, share.reductions);
  }
  registerGnuReductions(beginTaskGroup(*member.task), words);
}

void enterWith(const Loop& loop, const Extras& extras) {
  Member& member = self();
  const bool isFirst = enterShare(member, loop);
  WorkShare& share = *member.progress.share;
  if (extras.reductions != nullptr) addReductions(member, extras.reductions);
  if (extras.scratch == nullptr) return;
  if (isFirst)
    share.scratch = allocateZeros(reinterpret_cast<std::size_t>(*extras.scratch), machine::kCacheLine);
  *extras.scratch = share.scratch;
}

template <class Integer>
bool startLoop(const Loop& loop, Integer* begin, Integer* end, const Caller& caller,
               const Extras& extras = {}) {
  enterWith(loop, extras);
  return begin == nullptr || nextChunk(begin, end, caller);
}

template <class Integer>
bool startNest(std::span<const Integer> counts, Schedule schedule, Integer* begin, Integer* end,
               const Caller& caller, const Extras& extras = {}) {
  enterWith({{.count = static_cast<std::uint64_t>(counts[0])}, schedule}, extras);
  std::vector<Iterations> dimensions;
  for (const Integer count : counts) dimensions.push_back({.count = static_cast<std::uint64_t>(count)});
  enterNest(self(), std::move(dimensions));
  return nextChunk(begin, end, caller);
}

Schedule scheduleOf(Schedule::Kind kind, std::uint64_t chunk) { return {kind, 0, chunk}; }

void runParallelLoop(Body body, void* data, unsigned threads, const Loop& loop, const Caller& caller) {
  runParallel(
      sizeOfNextTeam(static_cast<int>(threads)), caller, [=] { body(data); },
      [&](Member& member) { enterShare(member, loop); });
}

unsigned nextSection(const Caller& caller) {
  unsigned section = 0;
  unsigned end = 0;
  nextChunk(&section, &end, caller);
  return section;
}

void endShare(const Caller& caller) {
  leaveShare(self());
  barrier(caller);
}

}  // namespace

#define MPISIM_FOR MPISIM_CALLED_AS("omp for")

// GCC has a set of functions for each kind of schedule.
#define MPISIM_GNU_NEXT(name)                                                                        \
  bool GOMP_loop_##name##_next(long* begin, long* end) { return nextChunk(begin, end, MPISIM_FOR); } \
  bool GOMP_loop_ull_##name##_next(Unsigned* begin, Unsigned* end) {                                 \
    return nextChunk(begin, end, MPISIM_FOR);                                                        \
  }

#define MPISIM_GNU_LOOP(name, kind, ordered)                                                               \
  MPISIM_GNU_NEXT(name)                                                                                    \
  bool GOMP_loop_##name##_start(long first, long limit, long stride, long chunk, long* begin, long* end) { \
    return startLoop({signedLoop(first, limit, stride), scheduleOf(kind, chunk), ordered}, begin, end,     \
                     MPISIM_FOR);                                                                          \
  }                                                                                                        \
  bool GOMP_loop_ull_##name##_start(bool up, Unsigned first, Unsigned limit, Unsigned stride,              \
                                    Unsigned chunk, Unsigned* begin, Unsigned* end) {                      \
    return startLoop({Iterations::between(first, limit, stride, up), scheduleOf(kind, chunk), ordered},    \
                     begin, end, MPISIM_FOR);                                                              \
  }

#define MPISIM_GNU_RUNTIME_LOOP(name, ordered)                                                        \
  MPISIM_GNU_NEXT(name)                                                                               \
  bool GOMP_loop_##name##_start(long first, long limit, long stride, long* begin, long* end) {        \
    return startLoop({signedLoop(first, limit, stride), {Runtime}, ordered}, begin, end, MPISIM_FOR); \
  }                                                                                                   \
  bool GOMP_loop_ull_##name##_start(bool up, Unsigned first, Unsigned limit, Unsigned stride,         \
                                    Unsigned* begin, Unsigned* end) {                                 \
    return startLoop({Iterations::between(first, limit, stride, up), {Runtime}, ordered}, begin, end, \
                     MPISIM_FOR);                                                                     \
  }

// `chunk` is the flags where the schedule is `runtime`, and then of no account.
#define MPISIM_GNU_PARALLEL_LOOP(name, kind)                                                          \
  void GOMP_parallel_loop_##name(Body body, void* data, unsigned threads, long first, long limit,     \
                                 long stride, long chunk) {                                           \
    runParallelLoop(body, data, threads, {signedLoop(first, limit, stride), scheduleOf(kind, chunk)}, \
                    MPISIM_CALLED_AS("omp parallel for"));                                            \
  }

#define MPISIM_GNU_GENERAL_LOOP(name, ordered)                                                              \
  bool GOMP_loop_##name(long first, long limit, long stride, long code, long chunk, long* begin, long* end, \
                        std::uintptr_t* reductions, void** scratch) {                                       \
    return startLoop({signedLoop(first, limit, stride), scheduleOf(kindOfSchedule(code), chunk), ordered},  \
                     begin, end, MPISIM_FOR, {reductions, scratch});                                        \
  }                                                                                                         \
  bool GOMP_loop_ull_##name(bool up, Unsigned first, Unsigned limit, Unsigned stride, long code,            \
                            Unsigned chunk, Unsigned* begin, Unsigned* end, std::uintptr_t* reductions,     \
                            void** scratch) {                                                               \
    return startLoop(                                                                                       \
        {Iterations::between(first, limit, stride, up), scheduleOf(kindOfSchedule(code), chunk), ordered},  \
        begin, end, MPISIM_FOR, {reductions, scratch});                                                     \
  }

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types
#define MPISIM_GNU_NEST(name, kind, Integer)                                                     \
  bool GOMP_loop_##name##_start(unsigned depth, Integer* counts, Integer chunk, Integer* begin,  \
                                Integer* end) {                                                  \
    return startNest<Integer>({counts, depth}, scheduleOf(kind, chunk), begin, end, MPISIM_FOR); \
  }

#define MPISIM_GNU_NESTS(prefix, Integer)                                                                    \
  MPISIM_GNU_NEST(prefix##_static, Static, Integer)                                                          \
  MPISIM_GNU_NEST(prefix##_dynamic, Dynamic, Integer)                                                        \
  MPISIM_GNU_NEST(prefix##_guided, Guided, Integer)                                                          \
  bool GOMP_loop_##prefix##_runtime_start(unsigned depth, Integer* counts, Integer* begin, Integer* end) {   \
    return startNest<Integer>({counts, depth}, {Runtime}, begin, end, MPISIM_FOR);                           \
  }                                                                                                          \
  bool GOMP_loop_##prefix##_start(unsigned depth, Integer* counts, long code, Integer chunk, Integer* begin, \
                                  Integer* end, std::uintptr_t* reductions, void** scratch) {                \
    return startNest<Integer>({counts, depth}, scheduleOf(kindOfSchedule(code), chunk), begin, end,          \
                              MPISIM_FOR, {reductions, scratch});                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
extern "C" {

void GOMP_parallel(Body body, void* data, unsigned threads) {
  runParallel(sizeOfNextTeam(static_cast<int>(threads)), MPISIM_CALLED_AS("omp parallel"),
              [=] { body(data); });
}

unsigned GOMP_parallel_reductions(Body body, void* data, unsigned threads) {
  std::uintptr_t* words = *static_cast<std::uintptr_t**>(data);
  const int size = sizeOfNextTeam(static_cast<int>(threads));
  TaskGroup group;
  allocateGnuReductions(words, size);
  registerGnuReductions(group, words);
  runParallel(
      size, MPISIM_CALLED_AS("omp parallel"), [=] { body(data); },
      [&](Member& member) { member.implicitTask.group = &group; });
  forget(&group);
  return size;
}

MPISIM_GNU_LOOP(static, Static, false)
MPISIM_GNU_LOOP(dynamic, Dynamic, false)
MPISIM_GNU_LOOP(guided, Guided, false)
MPISIM_GNU_LOOP(nonmonotonic_dynamic, Dynamic, false)
MPISIM_GNU_LOOP(nonmonotonic_guided, Guided, false)
MPISIM_GNU_LOOP(ordered_static, Static, true)
MPISIM_GNU_LOOP(ordered_dynamic, Dynamic, true)
MPISIM_GNU_LOOP(ordered_guided, Guided, true)
MPISIM_GNU_RUNTIME_LOOP(runtime, false)
MPISIM_GNU_RUNTIME_LOOP(nonmonotonic_runtime, false)
MPISIM_GNU_RUNTIME_LOOP(maybe_nonmonotonic_runtime, false)
MPISIM_GNU_RUNTIME_LOOP(ordered_runtime, true)
MPISIM_GNU_GENERAL_LOOP(start, false)
MPISIM_GNU_GENERAL_LOOP(ordered_start, true)
MPISIM_GNU_PARALLEL_LOOP(static, Static)
MPISIM_GNU_PARALLEL_LOOP(dynamic, Dynamic)
MPISIM_GNU_PARALLEL_LOOP(guided, Guided)
MPISIM_GNU_PARALLEL_LOOP(nonmonotonic_dynamic, Dynamic)
MPISIM_GNU_PARALLEL_LOOP(nonmonotonic_guided, Guided)
MPISIM_GNU_PARALLEL_LOOP(runtime, Runtime)
MPISIM_GNU_PARALLEL_LOOP(nonmonotonic_runtime, Runtime)
MPISIM_GNU_PARALLEL_LOOP(maybe_nonmonotonic_runtime, Runtime)
MPISIM_GNU_NESTS(doacross, long)
MPISIM_GNU_NESTS(ull_doacross, Unsigned)

void GOMP_loop_end() { endShare(MPISIM_CALLED_AS("the end of omp for")); }
void GOMP_loop_end_nowait() { leaveShare(self()); }
bool GOMP_loop_end_cancel() {
  endShare(MPISIM_CALLED_AS("the end of omp for"));
  return false;
}

void GOMP_ordered_start() { beginOrdered(MPISIM_CALLED_AS("omp ordered")); }
void GOMP_ordered_end() { endOrdered(MPISIM_CALLED_AS("omp ordered")); }

void GOMP_doacross_post(const std::uint64_t* indices) {
  LoopNest& nest = *self().nest;
  nest.post({indices, nest.loops().size()}, MPISIM_CALLED_AS("omp ordered"));
}
void GOMP_doacross_wait(std::uint64_t first, ...) {
  LoopNest& nest = *self().nest;
  std::vector indices{first};
  std::va_list more;
  va_start(more, first);
  while (indices.size() < nest.loops().size()) indices.push_back(va_arg(more, std::uint64_t));
  va_end(more);
  nest.await(indices, MPISIM_CALLED_AS("omp ordered"));
}
[[gnu::alias("GOMP_doacross_post")]] void GOMP_doacross_ull_post(const std::uint64_t* indices);
[[gnu::alias("GOMP_doacross_wait")]] void GOMP_doacross_ull_wait(std::uint64_t first, ...);

void GOMP_parallel_sections(Body body, void* data, unsigned threads, unsigned count) {
  runParallelLoop(body, data, threads, sectionsLoop(count), MPISIM_CALLED_AS("omp parallel sections"));
}
unsigned GOMP_sections_start(unsigned count) {
  enterShare(self(), sectionsLoop(count));
  return nextSection(MPISIM_CALLED_AS("omp sections"));
}
unsigned GOMP_sections2_start(unsigned count, std::uintptr_t* reductions, void** scratch) {
  enterWith(sectionsLoop(count), {reductions, scratch});
  return nextSection(MPISIM_CALLED_AS("omp sections"));
}
unsigned GOMP_sections_next() { return nextSection(MPISIM_CALLED_AS("omp sections")); }
void GOMP_sections_end() { endShare(MPISIM_CALLED_AS("the end of omp sections")); }
void GOMP_sections_end_nowait() { leaveShare(self()); }
bool GOMP_sections_end_cancel() {
  endShare(MPISIM_CALLED_AS("the end of omp sections"));
  return false;
}

void GOMP_scope_start(std::uintptr_t* reductions) {
  enterWith({}, {reductions});
  leaveShare(self());
}

bool GOMP_single_start() { return takeSingle(MPISIM_CALLED_AS("omp single")); }
const void* GOMP_single_copy_start() {
  if (takeSingle(MPISIM_CALLED_AS("omp single"))) return nullptr;
  barrier(MPISIM_CALLED_AS("omp single"));
  return self().team->broadcast;
}
void GOMP_single_copy_end(const void* data) {
  self().team->broadcast = data;
  barrier(MPISIM_CALLED_AS("omp single"));
}

void GOMP_barrier() { barrier(MPISIM_CALLED_AS("omp barrier")); }
bool GOMP_barrier_cancel() {
  barrier(MPISIM_CALLED_AS("omp barrier"));
  return false;
}
bool GOMP_cancel(int /*construct*/, bool wanted) { return wanted && cancel(); }
bool GOMP_cancellation_point() { return false; }

void GOMP_critical_start() { unnamedCritical().lock(MPISIM_CALLED_AS("omp critical")); }
void GOMP_critical_end() { unnamedCritical().unlock(MPISIM_CALLED_AS("omp critical")); }
void GOMP_critical_name_start(Mutex* name) { name->lock(MPISIM_CALLED_AS("omp critical")); }
void GOMP_critical_name_end(Mutex* name) { name->unlock(MPISIM_CALLED_AS("omp critical")); }
// Mostly for reductions, whose order the program must not depend on.
void GOMP_atomic_start() {
  atomicUpdates().lock(MPISIM_CALLED_AS("omp atomic"), Deadline::never(), Step::Kind::Meet);
}
void GOMP_atomic_end() { atomicUpdates().unlockAtOnce(); }

void GOMP_teams_reg(Body body, void* data, unsigned teams, unsigned threadLimit) {
  runTeams(static_cast<int>(teams), static_cast<int>(threadLimit), [=] { body(data); });
}

void GOMP_parallel_start() { refuseConstruct("interface of GCC before 4.9"); }
[[gnu::alias("GOMP_parallel_start")]] void GOMP_parallel_sections_start();
[[gnu::alias("GOMP_parallel_start")]] void GOMP_parallel_loop_static_start();
[[gnu::alias("GOMP_parallel_start")]] void GOMP_parallel_loop_dynamic_start();
[[gnu::alias("GOMP_parallel_start")]] void GOMP_parallel_loop_guided_start();
[[gnu::alias("GOMP_parallel_start")]] void GOMP_parallel_loop_runtime_start();
void GOMP_target_ext() { refuseConstruct("target construct"); }

}  // extern "C"
#pragma GCC visibility pop

}  // namespace mpisim::threads::openmp

// Clang's calls for parallel regions, loops and synchronisation. Most begin with a description of the source
// line and a thread's number, neither of which is needed.
#include <algorithm>
#include <cstdarg>
#include <cstring>

#include "mpi_shim/threads/openmp/team.hpp"

namespace mpisim::threads::openmp {
namespace {

using Source = const void*;

// The function that Clang made of a region, with one argument for each variable that it uses.
class Outlined {
 public:
  Outlined(void (*function)(), int count, std::va_list arguments) : function_(function) {
    if (count > kMostArguments) refuseConstruct("region with more than 256 variables");
    for (int index = 0; index < count; ++index) arguments_.push_back(va_arg(arguments, void*));
    arguments_.resize(count <= kFewArguments ? kFewArguments : kMostArguments);
  }

  void operator()() const {
    arguments_.size() == kFewArguments ? call(std::make_index_sequence<kFewArguments>())
                                       : call(std::make_index_sequence<kMostArguments>());
  }

 private:
  static constexpr int kFewArguments = 16;
  static constexpr int kMostArguments = 256;

  // A function ignores the arguments that it does not have.
  template <std::size_t... kIndices>
  [[gnu::noinline]] void call(std::index_sequence<kIndices...>) const {
    auto thread = static_cast<int>(currentId());
    int number = self().number;
    reinterpret_cast<void (*)(int*, int*, ...)>(function_)(&thread, &number, arguments_[kIndices]...);
  }

  void (*function_)();
  std::vector<void*> arguments_;
};

// The values of Clang's sched_type, without modifiers.
enum LoopCode : int {
  StaticChunks = 33,
  StaticBlocks = 34,
  DynamicChunks = 35,
  GuidedChunks = 36,
  FromSettings = 37,
  Automatic = 38,
  BalancedChunks = 45,
  GuidedForSimd = 46,
  FromSettingsForSimd = 47,
  OrderedOffset = 32,
  FirstOrdered = StaticChunks + OrderedOffset,
  DistributedChunks = 91,
  DistributedBlocks = 92,
};
constexpr int kWithoutModifiers = 0xffff;

Schedule scheduleOfCode(int code, std::int64_t chunk) {
  using enum Schedule::Kind;
  const std::uint64_t size = std::max<std::int64_t>(chunk, 1);
  if (code == StaticChunks || code == BalancedChunks) return {Static, 0, size};
  if (code == DynamicChunks) return {Dynamic, 0, size};
  if (code == GuidedChunks || code == GuidedForSimd) return {Guided, 0, size};
  return {code == FromSettings || code == FromSettingsForSimd ? Runtime : Static};
}

template <class Integer>
Iterations upToAndWith(Integer first, Integer last, std::int64_t stride) {
  Iterations iterations = Iterations::between(first, last, stride, stride > 0);
  const bool reachesLast = static_cast<Integer>(iterations.at(iterations.count)) == last;
  iterations.count += reachesLast && (stride > 0 ? first <= last : first >= last) ? 1 : 0;
  return iterations;
}

// The program goes through its own chunks: it gets the first, and the distance to the next.
template <class Integer, class Signed>
void divideLoop(int code, int* hasLast, Integer* first, Integer* last, Signed* distance, Signed stride,
                Signed chunk) {
  code &= kWithoutModifiers;
  const Member& member = self();
  const bool amongTeams = code == DistributedChunks || code == DistributedBlocks;
  const std::uint64_t parts = amongTeams ? member.task->settings.teams : member.team->size();
  const std::uint64_t part = amongTeams ? member.task->settings.teamNumber : member.number;
  const Iterations all = upToAndWith(*first, *last, stride);
  *hasLast = 0;
  *distance = stride;
  if (all.count == 0) return;
  Chunk own = blockOf(all.count, parts, part);
  if (code == StaticBlocks || code == DistributedBlocks) {
    *hasLast = !own.empty() && own.end == all.count;
    *distance = static_cast<Signed>(all.count * all.stride);
  } else {
    const std::uint64_t size = std::clamp<std::uint64_t>(chunk, 1, all.count);
    const std::uint64_t chunks = (all.count - 1) / size + 1;
    own = part < chunks ? Chunk{part * size, (part + 1) * size} : Chunk{all.count, all.count};
    *hasLast = (chunks - 1) % parts == part;
    *distance = static_cast<Signed>(std::min(parts, chunks) * size * all.stride);
  }
  *first = static_cast<Integer>(all.at(own.begin));
  *last = static_cast<Integer>(all.at(own.end - 1));
}

template <class Integer>
void beginDispatch(int code, Integer first, Integer last, std::int64_t stride, std::int64_t chunk) {
  code &= kWithoutModifiers;
  const bool ordered = code >= FirstOrdered;
  enterShare(self(), {upToAndWith(first, last, stride),
                      scheduleOfCode(ordered ? code - OrderedOffset : code, chunk), ordered});
}

template <class Integer, class Signed>
int dispatchNext(int* hasLast, Integer* first, Integer* last, Signed* stride, const Caller& caller) {
  Member& member = self();
  const Chunk chunk = takeChunk(member, caller);
  if (chunk.empty()) {
    leaveShare(member);
    return 0;
  }
  const Iterations& all = member.progress.share->loop.iterations;
  *first = static_cast<Integer>(all.at(chunk.begin));
  *last = static_cast<Integer>(all.at(chunk.end - 1));
  if (stride != nullptr) *stride = static_cast<Signed>(all.stride);
  if (hasLast != nullptr) *hasLast = chunk.end == all.count;
  return 1;
}

// Each member adds its own part to the result, one at a time.
int beginReduction(const Caller& caller) {
  self().team->reduction.lock(caller, Deadline::never(), Step::Kind::Meet);
  return 1;
}

std::vector<std::uint64_t> indicesOf(const std::int64_t* values) {
  std::vector<std::uint64_t> indices;
  for (const Iterations& each : self().nest->loops()) {
    const std::int64_t offset = values[indices.size()] - static_cast<std::int64_t>(each.first);
    indices.push_back(offset / static_cast<std::int64_t>(each.stride));
  }
  return indices;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types
#define MPISIM_LLVM_LOOPS(suffix, Integer, Signed)                                                         \
  void __kmpc_for_static_init_##suffix(Source, int, int code, int* hasLast, Integer* first, Integer* last, \
                                       Signed* distance, Signed stride, Signed chunk) {                    \
    divideLoop(code, hasLast, first, last, distance, stride, chunk);                                       \
  }                                                                                                        \
  void __kmpc_dispatch_init_##suffix(Source, int, int code, Integer first, Integer last, Signed stride,    \
                                     Signed chunk) {                                                       \
    beginDispatch(code, first, last, stride, chunk);                                                       \
  }                                                                                                        \
  int __kmpc_dispatch_next_##suffix(Source, int, int* hasLast, Integer* first, Integer* last,              \
                                    Signed* stride) {                                                      \
    return dispatchNext(hasLast, first, last, stride, MPISIM_CALLED_AS("omp for"));                        \
  }                                                                                                        \
  void __kmpc_dispatch_fini_##suffix() {}
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
extern "C" {

int __kmpc_global_thread_num() { return static_cast<int>(currentId()); }
void __kmpc_push_num_threads(Source, int, int threads) { self().nextTeamSize = threads; }
void __kmpc_push_proc_bind() {}

void __kmpc_fork_call(Source, int count, void (*function)(), ...) {
  std::va_list arguments;
  va_start(arguments, function);
  const Outlined region(function, count, arguments);
  va_end(arguments);
  runParallel(sizeOfNextTeam(std::exchange(self().nextTeamSize, 0)), MPISIM_CALLED_AS("omp parallel"),
              std::cref(region));
}

void __kmpc_serialized_parallel() {
  self().nextTeamSize = 0;
  beginSerialRegion();
}
void __kmpc_end_serialized_parallel() { endSerialRegion(); }

void __kmpc_push_num_teams(Source, int, int teams, int threadLimit) {
  self().nextLeague = {teams, threadLimit};
}
void __kmpc_fork_teams(Source, int count, void (*function)(), ...) {
  std::va_list arguments;
  va_start(arguments, function);
  const Outlined region(function, count, arguments);
  va_end(arguments);
  const auto [teams, threadLimit] = std::exchange(self().nextLeague, {});
  runTeams(teams, threadLimit, std::cref(region));
}

MPISIM_LLVM_LOOPS(4, std::int32_t, std::int32_t)
MPISIM_LLVM_LOOPS(4u, std::uint32_t, std::int32_t)
MPISIM_LLVM_LOOPS(8, std::int64_t, std::int64_t)
MPISIM_LLVM_LOOPS(8u, std::uint64_t, std::int64_t)
void __kmpc_for_static_fini() {}
void __kmpc_dispatch_deinit() {}

void __kmpc_ordered() { beginOrdered(MPISIM_CALLED_AS("omp ordered")); }
void __kmpc_end_ordered() { endOrdered(MPISIM_CALLED_AS("omp ordered")); }

// The loop itself may be a share of its own.
void __kmpc_doacross_init(Source, int, int depth, const std::array<std::int64_t, 3>* bounds) {
  std::vector<Iterations> loops;
  for (const auto& [first, last, stride] : std::span(bounds, depth))
    loops.push_back(upToAndWith(first, last, stride));
  enterShare(self());
  enterNest(self(), std::move(loops));
  leaveShare(self());
}
void __kmpc_doacross_post(Source, int, const std::int64_t* values) {
  self().nest->post(indicesOf(values), MPISIM_CALLED_AS("omp ordered"));
}
void __kmpc_doacross_wait(Source, int, const std::int64_t* values) {
  self().nest->await(indicesOf(values), MPISIM_CALLED_AS("omp ordered"));
}
void __kmpc_doacross_fini() { self().nest = nullptr; }

int __kmpc_master() { return self().number == 0; }
void __kmpc_end_master() {}
int __kmpc_masked(Source, int, int number) { return self().number == number; }
void __kmpc_end_masked() {}
int __kmpc_single() { return takeSingle(MPISIM_CALLED_AS("omp single")); }
void __kmpc_end_single() {}

void __kmpc_copyprivate(Source, int, std::size_t, void* data, void (*copy)(void*, const void*),
                        int isSource) {
  Team& team = *self().team;
  if (isSource != 0) team.broadcast = data;
  barrier(MPISIM_CALLED_AS("omp single"));
  if (isSource == 0) copy(data, team.broadcast);
  barrier(MPISIM_CALLED_AS("omp single"));
}

void __kmpc_barrier() { barrier(MPISIM_CALLED_AS("omp barrier")); }
int __kmpc_cancel_barrier() {
  barrier(MPISIM_CALLED_AS("omp barrier"));
  return 0;
}
int __kmpc_cancel() { return cancel(); }
int __kmpc_cancellationpoint() { return 0; }
void __kmpc_flush() { step({Step::Kind::Slice, nullptr, MPISIM_CALLED_AS("omp flush")}); }

void __kmpc_critical(Source, int, Mutex* name) { name->lock(MPISIM_CALLED_AS("omp critical")); }
void __kmpc_critical_with_hint(Source, int, Mutex* name) { name->lock(MPISIM_CALLED_AS("omp critical")); }
void __kmpc_end_critical(Source, int, Mutex* name) { name->unlock(MPISIM_CALLED_AS("omp critical")); }

int __kmpc_reduce() { return beginReduction(MPISIM_CALLED_AS("a reduction")); }
int __kmpc_reduce_nowait() { return beginReduction(MPISIM_CALLED_AS("a reduction")); }
void __kmpc_end_reduce_nowait() { self().team->reduction.unlockAtOnce(); }
void __kmpc_end_reduce() {
  self().team->reduction.unlockAtOnce();
  barrier(MPISIM_CALLED_AS("a reduction"));
}

void* __kmpc_alloc(int, std::size_t size) { return std::malloc(size); }
void* __kmpc_aligned_alloc(int, std::size_t alignment, std::size_t size) {
  return allocateZeros(size, alignment);
}
void __kmpc_free(int, void* block) { std::free(block); }

void __kmpc_threadprivate_cached() { refuseConstruct("threadprivate with -fnoopenmp-use-tls"); }

}  // extern "C"
#pragma GCC visibility pop

}  // namespace mpisim::threads::openmp

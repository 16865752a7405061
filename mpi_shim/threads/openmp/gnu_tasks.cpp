// GCC's calls for tasks.
#include <cstring>

#include "mpi_shim/threads/openmp/gnu.hpp"

namespace mpisim::threads::openmp {
namespace {

enum TaskFlag : unsigned {
  IsFinal = 1U << 1U,
  HasDependences = 1U << 3U,
  CountsUp = 1U << 8U,
  GivesGrain = 1U << 9U,
  MayDefer = 1U << 10U,
  HasNoGroup = 1U << 11U,
  Reduces = 1U << 12U,
  Detaches = 1U << 13U,
  IsStrict = 1U << 14U,
};

// The words of a description of reductions. Three more follow for each variable, of which the first two are
// its address and its offset within a member's copies.
enum ReductionWord : std::uint8_t {
  Variables = 0,
  BytesOfMember = 1,
  Copies = 2,  // at first their alignment
  NextDescription = 4,
  EndOfCopies = 6,
  FirstVariable = 7,
};

std::uintptr_t* nextDescription(const std::uintptr_t* words) {
  return reinterpret_cast<std::uintptr_t*>(words[NextDescription]);
}

struct TaskPattern {
  Task& instantiate(unsigned flags) const {
    Task& task = makeTask(body, size, alignment, (flags & IsFinal) != 0);
    if (copy != nullptr) {
      copy(task.data, data);
    } else if (size > 0) {
      std::memcpy(task.data, data, size);
    }
    return task;
  }

  void (*body)(void*);
  void* data;
  void (*copy)(void* to, void* from);
  std::size_t size;
  std::size_t alignment;
};

// A task's data begins with its bounds, and then any reductions.
void runTaskLoop(const TaskPattern& pattern, unsigned flags, std::uint64_t amount,
                 const Iterations& iterations, const Caller& caller) {
  if ((flags & HasNoGroup) == 0) beginTaskGroup(*self().task);
  if ((flags & Reduces) != 0) {
    std::uintptr_t* words = static_cast<std::uintptr_t**>(pattern.data)[2];
    allocateGnuReductions(words, self().team->size());
    registerGnuReductions(*self().task->group, words);
  }
  const bool givesGrain = (flags & GivesGrain) != 0;
  const bool isExact = givesGrain && (flags & IsStrict) != 0;
  const std::uint64_t count = iterations.count;
  const std::uint64_t tasks =
      isExact ? (count + amount - 1) / amount : tasksOfLoop(count, givesGrain ? amount : 0, amount);
  for (std::uint64_t index = 0; index < tasks; ++index) {
    const Chunk chunk =
        isExact ? Chunk{index * amount, std::min(count, (index + 1) * amount)} : blockOf(count, tasks, index);
    Task& task = pattern.instantiate(flags);
    const std::array bounds{iterations.at(chunk.begin), iterations.at(chunk.end)};
    std::memcpy(task.data, bounds.data(), sizeof bounds);
    submit(task, (flags & MayDefer) != 0, caller);
  }
  if ((flags & HasNoGroup) == 0) endTaskGroup(caller);
}

void freeGnuReductions(const std::uintptr_t* words) {
  for (; words != nullptr; words = nextDescription(words)) std::free(reinterpret_cast<void*>(words[Copies]));
}

}  // namespace

void allocateGnuReductions(std::uintptr_t* words, int members) {
  for (; words != nullptr; words = nextDescription(words)) {
    const std::size_t bytes = words[BytesOfMember] * members;
    words[Copies] = reinterpret_cast<std::uintptr_t>(allocateZeros(bytes, words[Copies]));
    words[EndOfCopies] = words[Copies] + bytes;
  }
}

void shareGnuReductions(std::uintptr_t* words, const std::uintptr_t* allocated) {
  for (; words != nullptr; words = nextDescription(words), allocated = nextDescription(allocated)) {
    words[Copies] = allocated[Copies];
    words[EndOfCopies] = allocated[EndOfCopies];
  }
}

void registerGnuReductions(TaskGroup& group, const std::uintptr_t* words) {
  group.gnuReductions = words;
  for (; words != nullptr; words = nextDescription(words)) {
    for (std::size_t index = 0; index < words[Variables]; ++index) {
      const std::uintptr_t* variable = words + FirstVariable + 3 * index;
      group.reductions.push_back({variable[0], words[Copies] + variable[1], words[BytesOfMember]});
    }
  }
}

// Counts, and then addresses with those that are written first. The longer form starts with 0, and ends with
// depend objects.
std::vector<Dependence> gnuDependences(void** list) {
  constexpr std::uintptr_t kReads = 1;
  const auto number = [&](int index) { return reinterpret_cast<std::uintptr_t>(list[index]); };
  const bool isLong = list[0] == nullptr;
  const std::size_t count = number(isLong ? 1 : 0);
  if (count == 0) return {};
  const std::size_t written = isLong ? number(2) + number(3) : number(1);
  const std::size_t plain = isLong ? written + number(4) : count;
  std::vector<Dependence> dependences;
  for (void* entry : std::span(list + (isLong ? 5 : 2), count)) {
    if (dependences.size() < plain) {
      dependences.push_back({entry, dependences.size() < written});
    } else {
      void** object = static_cast<void**>(entry);
      dependences.push_back({object[0], reinterpret_cast<std::uintptr_t>(object[1]) != kReads});
    }
  }
  return dependences;
}

#pragma GCC visibility push(default)
extern "C" {

void GOMP_task(void (*body)(void*), void* data, void (*copy)(void*, void*), std::size_t size,
               std::size_t alignment, bool mayDefer, unsigned flags, void** dependences, int /*priority*/,
               Task** event) {
  Task& task = TaskPattern{body, data, copy, size, alignment}.instantiate(flags);
  if ((flags & HasDependences) != 0) task.dependences = gnuDependences(dependences);
  if ((flags & Detaches) != 0) {
    ++task.partsLeft;
    *event = &task;
    if (size > 0) *static_cast<Task**>(task.data) = &task;
  }
  submit(task, mayDefer, MPISIM_CALLED_AS("omp task"));
}

void GOMP_taskloop(void (*body)(void*), void* data, void (*copy)(void*, void*), std::size_t size,
                   std::size_t alignment, unsigned flags, std::uint64_t amount, int /*priority*/, long first,
                   long limit, long stride) {
  runTaskLoop({body, data, copy, size, alignment}, flags, amount,
              Iterations::between(first, limit, stride, stride > 0), MPISIM_CALLED_AS("omp taskloop"));
}

void GOMP_taskloop_ull(void (*body)(void*), void* data, void (*copy)(void*, void*), std::size_t size,
                       std::size_t alignment, unsigned flags, std::uint64_t amount, int /*priority*/,
                       std::uint64_t first, std::uint64_t limit, std::uint64_t stride) {
  runTaskLoop({body, data, copy, size, alignment}, flags, amount,
              Iterations::between(first, limit, stride, (flags & CountsUp) != 0),
              MPISIM_CALLED_AS("omp taskloop"));
}

void GOMP_taskwait() { awaitChildren(MPISIM_CALLED_AS("omp taskwait")); }
void GOMP_taskwait_depend(void** list) {
  awaitDependences(gnuDependences(list), MPISIM_CALLED_AS("omp taskwait"));
}
void GOMP_taskwait_depend_nowait(void** list) {
  Task& task = makeTask([](void*) {}, 0, 1, false);
  task.dependences = gnuDependences(list);
  submit(task, true, MPISIM_CALLED_AS("omp taskwait"));
}
void GOMP_taskyield() { step({Step::Kind::Yield, nullptr, MPISIM_CALLED_AS("omp taskyield")}); }
void GOMP_taskgroup_start() { beginTaskGroup(*self().task); }
void GOMP_taskgroup_end() { endTaskGroup(MPISIM_CALLED_AS("omp taskgroup")); }

void GOMP_taskgroup_reduction_register(std::uintptr_t* words) {
  allocateGnuReductions(words, self().team->size());
  registerGnuReductions(*self().task->group, words);
}
void GOMP_taskgroup_reduction_unregister(std::uintptr_t* words) { freeGnuReductions(words); }

// The first `originals` variables also have their own addresses put after all the copies'.
void GOMP_task_reduction_remap(std::size_t count, std::size_t originals, Address* variables) {
  for (std::size_t index = 0; index < count; ++index) {
    const TaskReduction& reduction = findReduction(variables[index]);
    variables[index] = reduction.copyFor(self().number);
    if (index < originals) variables[count + index] = reduction.original;
  }
}

// The first member has combined the copies.
void GOMP_workshare_task_reduction_unregister() {
  const Member& member = self();
  if (member.number == 0) freeGnuReductions(member.task->group->gnuReductions);
  endTaskGroup(MPISIM_CALLED_AS("a task reduction"));
  barrier(MPISIM_CALLED_AS("a task reduction"));
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace mpisim::threads::openmp

// Clang's calls for tasks.
#include <cstring>

#include "mpi_shim/threads/openmp/team.hpp"

namespace mpisim::threads::openmp {
namespace {

using Position = const void*;  // in the source

// The start of what Clang keeps for a task. Its private variables follow, and then the shared ones'
// addresses.
struct TaskRecord {
  using Routine = int (*)(int thread, TaskRecord* record);

  void* shared;
  Routine routine;
  int part;  // of an untied task, which runs in several calls
  Routine destructors;
};

// Lies before the record.
struct alignas(machine::kCacheLine) RecordHeader {
  static constexpr int kFinal = 1 << 1;
  static constexpr int kHasDestructors = 1 << 3;

  Task* task;
  std::size_t ownBytes;
  std::size_t sharedBytes;
  int flags;
  bool hasFurtherPart;
};

RecordHeader& headerOf(TaskRecord* record) { return reinterpret_cast<RecordHeader*>(record)[-1]; }

void destroyPrivates(TaskRecord* record) {
  if ((headerOf(record).flags & RecordHeader::kHasDestructors) != 0) record->destructors(0, record);
}

void runFurtherParts(TaskRecord* record) {
  while (std::exchange(headerOf(record).hasFurtherPart, false)) record->routine(0, record);
  destroyPrivates(record);
}

void runRecord(void* data) {
  auto* record = static_cast<TaskRecord*>(data);
  record->routine(0, record);
  runFurtherParts(record);
}

TaskRecord* makeRecord(int flags, std::size_t ownBytes, std::size_t sharedBytes) {
  ownBytes = roundUp(ownBytes, alignof(void*));
  Task& task = makeTask(runRecord, sizeof(RecordHeader) + ownBytes + sharedBytes, alignof(RecordHeader),
                        (flags & RecordHeader::kFinal) != 0);
  auto* header = new (task.block) RecordHeader{&task, ownBytes, sharedBytes, flags, false};
  auto* record = static_cast<TaskRecord*>(task.data = header + 1);
  if (sharedBytes > 0) record->shared = static_cast<std::byte*>(task.data) + ownBytes;
  return record;
}

TaskRecord* copyOfRecord(TaskRecord* pattern) {
  const RecordHeader& header = headerOf(pattern);
  TaskRecord* copy = makeRecord(header.flags, header.ownBytes, header.sharedBytes);
  void* shared = copy->shared;
  std::memcpy(copy, pattern, header.ownBytes + header.sharedBytes);
  copy->shared = shared;
  return copy;
}

struct DependenceRecord {
  const void* address;
  std::size_t bytes;
  std::uint8_t flags;
};

std::vector<Dependence> dependencesOf(int count, const DependenceRecord* records) {
  constexpr std::uint8_t kOnlyReads = 1;
  constexpr std::uint8_t kAllMemory = 0x80;
  std::vector<Dependence> dependences;
  for (const DependenceRecord& each : std::span(records, count)) {
    if ((each.flags & kAllMemory) != 0) refuseConstruct("omp_all_memory");
    dependences.push_back({each.address, each.flags != kOnlyReads});
  }
  return dependences;
}

struct ReductionRecord {
  void* shared;
  void* original;
  std::size_t bytes;
  void (*initialise)(void* copy, void* original);
  void (*destroy)(void* copy);
  void (*combine)(void* result, void* copy);
  std::uint32_t flags;
};

TaskReduction makeReduction(const ReductionRecord& record, int members) {
  const std::size_t spacing = roundUp(record.bytes, machine::kCacheLine);
  auto* copies = static_cast<std::byte*>(allocateZeros(spacing * members, machine::kCacheLine));
  for (int member = 0; member < members && record.initialise != nullptr; ++member)
    record.initialise(copies + member * spacing,
                      record.original != nullptr ? record.original : record.shared);
  const auto combine = [=] {
    for (int member = 0; member < members; ++member) {
      record.combine(record.shared, copies + member * spacing);
      if (record.destroy != nullptr) record.destroy(copies + member * spacing);
    }
    std::free(copies);
  };
  return {reinterpret_cast<Address>(record.shared), reinterpret_cast<Address>(copies), spacing, combine};
}

TaskGroup* addReductionRecords(int count, const ReductionRecord* records) {
  const Member& member = self();
  TaskGroup* group = member.task->group;
  for (const ReductionRecord& each : std::span(records, count))
    group->reductions.push_back(makeReduction(each, member.team->size()));
  return group;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

TaskRecord* __kmpc_omp_task_alloc(Position, int, int flags, std::size_t ownBytes, std::size_t sharedBytes,
                                  TaskRecord::Routine routine) {
  TaskRecord* record = makeRecord(flags, ownBytes, sharedBytes);
  record->routine = routine;
  return record;
}
TaskRecord* __kmpc_omp_target_task_alloc(Position position, int thread, int flags, std::size_t ownBytes,
                                         std::size_t sharedBytes, TaskRecord::Routine routine) {
  return __kmpc_omp_task_alloc(position, thread, flags, ownBytes, sharedBytes, routine);
}

int __kmpc_omp_task(Position, int, TaskRecord* record) {
  RecordHeader& header = headerOf(record);
  if (header.task == self().task) {
    header.hasFurtherPart = true;
  } else {
    submit(*header.task, true, MPISIM_CALLED_AS("omp task"));
  }
  return 0;
}

int __kmpc_omp_task_with_deps(Position, int, TaskRecord* record, int count, const DependenceRecord* records) {
  Task& task = *headerOf(record).task;
  task.dependences = dependencesOf(count, records);
  submit(task, true, MPISIM_CALLED_AS("omp task"));
  return 0;
}

void __kmpc_omp_wait_deps(Position, int, int count, const DependenceRecord* records) {
  awaitDependences(dependencesOf(count, records), MPISIM_CALLED_AS("omp taskwait"));
}
[[gnu::alias("__kmpc_omp_wait_deps")]] void __kmpc_omp_taskwait_deps_51(Position, int, int,
                                                                        const DependenceRecord*);

void __kmpc_omp_task_begin_if0(Position, int, TaskRecord* record) {
  beginUndeferred(*headerOf(record).task, MPISIM_CALLED_AS("omp task"));
}
void __kmpc_omp_task_complete_if0(Position, int, TaskRecord* record) {
  runFurtherParts(record);
  endUndeferred(*headerOf(record).task, MPISIM_CALLED_AS("omp task"));
}

Task* __kmpc_task_allow_completion_event(Position, int, TaskRecord* record) {
  Task* task = headerOf(record).task;
  ++task->partsLeft;
  return task;
}
int __kmpc_omp_reg_task_with_affinity() { return 0; }

int __kmpc_omp_taskwait() {
  awaitChildren(MPISIM_CALLED_AS("omp taskwait"));
  return 0;
}
int __kmpc_omp_taskyield() {
  step({Step::Kind::Yield, nullptr, MPISIM_CALLED_AS("omp taskyield")});
  return 0;
}
void __kmpc_taskgroup() { beginTaskGroup(*self().task); }
void __kmpc_end_taskgroup() { endTaskGroup(MPISIM_CALLED_AS("omp taskgroup")); }

// `first` and `last` point into the pattern.
void __kmpc_taskloop(Position, int, TaskRecord* pattern, int mayDefer, std::uint64_t* first,
                     std::uint64_t* last, std::int64_t stride, int hasNoGroup, int meaning,
                     std::uint64_t amount,
                     void (*copyPrivates)(TaskRecord* to, TaskRecord* from, int isLast)) {
  constexpr int kGivesGrain = 1;
  const Caller caller = MPISIM_CALLED_AS("omp taskloop");
  if (hasNoGroup == 0) beginTaskGroup(*self().task);
  const Iterations all{*first, static_cast<std::uint64_t>(stride),
                       (stride > 0 ? (*last - *first) / stride : (*first - *last) / -stride) + 1};
  const std::uint64_t tasks = tasksOfLoop(all.count, meaning == kGivesGrain ? amount : 0, amount);
  for (std::uint64_t index = 0; index < tasks; ++index) {
    const Chunk chunk = blockOf(all.count, tasks, index);
    *first = all.at(chunk.begin);
    *last = all.at(chunk.end - 1);
    TaskRecord* record = copyOfRecord(pattern);
    if (copyPrivates != nullptr) copyPrivates(record, pattern, index + 1 == tasks);
    submit(*headerOf(record).task, mayDefer != 0, caller);
  }
  destroyPrivates(pattern);
  delete headerOf(pattern).task;
  if (hasNoGroup == 0) endTaskGroup(caller);
}

TaskGroup* __kmpc_taskred_init(int, int count, const ReductionRecord* records) {
  return addReductionRecords(count, records);
}
// Each member reduces the tasks that it makes into its own variable, which an ordinary reduction then takes.
TaskGroup* __kmpc_taskred_modifier_init(Position, int, int, int count, const ReductionRecord* records) {
  beginTaskGroup(*self().task);
  return addReductionRecords(count, records);
}
void __kmpc_task_reduction_modifier_fini() { endTaskGroup(MPISIM_CALLED_AS("a task reduction")); }
Address __kmpc_task_reduction_get_th_data(int, TaskGroup*, Address variable) {
  return findReduction(variable).copyFor(self().number);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace mpisim::threads::openmp

// A task runs to its end on the stack of the thread that takes it.
#pragma once

#include <map>

#include "mpi_shim/threads/openmp/settings.hpp"
#include "mpi_shim/threads/openmp/task_reductions.hpp"
#include "mpi_shim/threads/thread.hpp"

namespace mpisim::threads::openmp {

struct Task;
struct Team;

struct TaskGroup {
  TaskGroup* outer = nullptr;
  std::uint64_t unfinished = 0;
  std::vector<TaskReduction> reductions;
  const std::uintptr_t* gnuReductions = nullptr;  // as GCC describes them
};

struct Dependence {
  const void* address = nullptr;
  bool writes = false;
};

// The unfinished tasks that depend on one address.
struct DependentTasks {
  Task* writer = nullptr;
  std::vector<Task*> readers;  // since that writer
};

struct Task {
  Task() = default;
  ~Task();
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  void (*body)(void* data) = nullptr;
  void* data = nullptr;
  void* block = nullptr;  // from malloc; it holds `data`, and goes with the task
  Team* team = nullptr;
  Task* parent = nullptr;  // null for an implicit task
  TaskGroup* group = nullptr;
  Settings settings;
  bool isFinal = false;
  bool isDeferred = true;
  bool isFinished = false;
  // Its body, and the event of any detach clause.
  std::uint8_t partsLeft = 1;
  std::uint32_t predecessors = 0;
  std::uint64_t children = 0;  // that are unfinished

  std::vector<Dependence> dependences;
  std::vector<Task*> successors;
  std::map<const void*, DependentTasks> childrenByAddress;
};

// A child of the current task, with room for its data. It frees itself once it has been submitted.
Task& makeTask(void (*body)(void*), std::size_t size, std::size_t alignment, bool isFinal);
// Runs it now, or leaves it to the team.
void submit(Task& task, bool mayDefer, const Caller& caller);
// For a body that the program runs by itself, between these two.
void beginUndeferred(Task& task, const Caller& caller);
void endUndeferred(Task& task, const Caller& caller);
void fulfilEvent(Task& task, const Caller& caller);

// False if the team has none.
bool runReadyTask(const Caller& caller);
void awaitChildren(const Caller& caller);
void awaitDependences(std::vector<Dependence> dependences, const Caller& caller);

TaskGroup& beginTaskGroup(Task& task);
void endTaskGroup(const Caller& caller);
// In the task groups around the current task.
const TaskReduction& findReduction(Address variable);

// Into how many tasks a taskloop goes. At most one of the last two is not 0.
std::uint64_t tasksOfLoop(std::uint64_t iterations, std::uint64_t grain, std::uint64_t tasks);

}  // namespace mpisim::threads::openmp

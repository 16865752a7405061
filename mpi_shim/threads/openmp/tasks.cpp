#include "mpi_shim/threads/openmp/tasks.hpp"

#include <algorithm>

#include "mpi_shim/threads/openmp/team.hpp"

namespace mpisim::threads::openmp {
namespace {

// Beyond this many for each member, a thread runs the tasks that it makes.
constexpr std::size_t kMostReadyTasks = 64;

void follow(Task& task, Task* earlier) {
  if (earlier == nullptr || earlier == &task) return;
  earlier->successors.push_back(&task);
  ++task.predecessors;
}

void findPredecessors(Task& task) {
  for (const auto& [address, writes] : task.dependences) {
    DependentTasks& others = task.parent->childrenByAddress[address];
    follow(task, others.writer);
    if (writes) {
      for (Task* reader : std::exchange(others.readers, {})) follow(task, reader);
      others.writer = &task;
    } else {
      others.readers.push_back(&task);
    }
  }
}

void enrol(Task& task) {
  findPredecessors(task);
  ++task.parent->children;
  ++task.team->unfinishedTasks;
  if (task.group != nullptr) ++task.group->unfinished;
  release(&task);
}

void releaseDependences(Task& task) {
  for (const auto& [address, writes] : task.dependences) {
    DependentTasks& others = task.parent->childrenByAddress[address];
    writes ? release(&others.writer) : release(&others.readers);
    if (others.writer == &task) others.writer = nullptr;
    std::erase(others.readers, &task);
  }
  for (Task* next : task.successors) {
    if (--next->predecessors == 0 && next->isDeferred) task.team->readyTasks.push_back(next);
  }
}

void finishPart(Task& task) {
  if (--task.partsLeft > 0) return release(&task);
  acquire(&task);
  Team& team = *task.team;
  Task& parent = *task.parent;
  releaseDependences(task);
  release(&parent.children);
  release(team.round.object());
  if (task.group != nullptr) release(task.group);

  const bool endsGroup = task.group != nullptr && --task.group->unfinished == 0;
  const bool endsFamily = --parent.children == 0;
  const bool endsAll = --team.unfinishedTasks == 0;
  if (endsGroup || endsFamily || endsAll || !task.successors.empty()) wake(&team);
  task.isFinished = true;
  if (task.children == 0) delete &task;
  if (endsFamily && parent.isFinished) delete &parent;
}

void enter(Member& member, Task& task) {
  acquire(&task);
  for (const auto& [address, writes] : task.dependences) {
    const DependentTasks& others = task.parent->childrenByAddress[address];
    acquire(&others.writer);
    if (writes) acquire(&others.readers);
  }
  member.task = &task;
}

void leave(Member& member, Task& task, Task* interrupted, const Caller& caller) {
  if (member.team->size() > 1 && task.isDeferred) step({Step::Kind::Share, member.team, caller});
  member.task = interrupted;
  finishPart(task);
}

void runTask(Member& member, Task& task, const Caller& caller) {
  Task* interrupted = member.task;
  enter(member, task);
  task.body(task.data);
  leave(member, task, interrupted, caller);
}

// A waiting task may help only with its own descendants, which `mayRun` selects: another could wait for it.
void awaitTasks(const Caller& caller, auto isOver, auto mayRun) {
  Member& member = self();
  if (isOver()) return;
  std::vector<Task*>& ready = member.team->readyTasks;
  step({Step::Kind::Share, member.team, caller});
  while (!isOver()) {
    const auto found = std::find_if(ready.rbegin(), ready.rend(), mayRun);
    if (found == ready.rend()) {
      block({Wait::For::Tasks, kNoThread, member.team, caller});
      continue;
    }
    Task& task = **found;
    ready.erase(found.base() - 1);
    runTask(member, task, caller);
  }
}

void awaitPredecessors(Task& task, const Caller& caller) {
  task.isDeferred = false;
  awaitTasks(
      caller, [&] { return task.predecessors == 0; },
      [&](const Task* each) { return each->parent == task.parent; });
}

}  // namespace

Task::~Task() {
  // free would unwind the stack, to find the line that it belongs to.
  if (block != nullptr) libc::releaseAt(runningAsRank ? scheduler().current().startedAt : 0, block);
  if (observer == nullptr) return;
  forget(this);
  forget(&children);
  for (const auto& [address, others] : childrenByAddress) {
    forget(&others.writer);
    forget(&others.readers);
  }
}

Task& makeTask(void (*body)(void*), std::size_t size, std::size_t alignment, bool isFinal) {
  const Member& member = self();
  Task& task = *new Task;
  task.body = body;
  task.team = member.team;
  task.parent = member.task;
  task.group = member.task->group;
  task.settings = member.task->settings;
  task.isFinal = isFinal || member.task->isFinal;
  if (size > 0) task.data = task.block = allocateZeros(size, alignment);
  return task;
}

void submit(Task& task, bool mayDefer, const Caller& caller) {
  Member& member = self();
  Team& team = *member.team;
  const bool defers = mayDefer && !task.parent->isFinal && team.size() > 1 &&
                      (team.readyTasks.size() < kMostReadyTasks * team.size() || !task.dependences.empty());
  if (defers) step({Step::Kind::Meet, &team, caller});
  enrol(task);
  if (!defers) {
    awaitPredecessors(task, caller);
    return runTask(member, task, caller);
  }
  if (task.predecessors > 0) return;
  team.readyTasks.push_back(&task);
  wake(&team);
}

void beginUndeferred(Task& task, const Caller& caller) {
  enrol(task);
  awaitPredecessors(task, caller);
  enter(self(), task);
}

void endUndeferred(Task& task, const Caller& caller) { leave(self(), task, task.parent, caller); }

void fulfilEvent(Task& task, const Caller& caller) {
  step({Step::Kind::Meet, &task, caller});
  finishPart(task);
}

bool runReadyTask(const Caller& caller) {
  Member& member = self();
  std::vector<Task*>& ready = member.team->readyTasks;
  if (ready.empty()) return false;
  Task& task = *ready.front();
  ready.erase(ready.begin());
  runTask(member, task, caller);
  return true;
}

void awaitChildren(const Caller& caller) {
  Task& task = *self().task;
  awaitTasks(
      caller, [&] { return task.children == 0; }, [&](const Task* each) { return each->parent == &task; });
  acquire(&task.children);
}

void awaitDependences(std::vector<Dependence> dependences, const Caller& caller) {
  Task& task = makeTask([](void*) {}, 0, 1, false);
  task.dependences = std::move(dependences);
  submit(task, false, caller);
}

TaskGroup& beginTaskGroup(Task& task) { return *(task.group = new TaskGroup{task.group}); }

void endTaskGroup(const Caller& caller) {
  Task& task = *self().task;
  TaskGroup* group = task.group;
  awaitTasks(
      caller, [&] { return group->unfinished == 0; },
      [&](const Task* each) { return each->group == group || each->parent == &task; });
  acquire(group);
  forget(group);
  for (TaskReduction& reduction : group->reductions) reduction.finish();
  task.group = group->outer;
  delete group;
}

const TaskReduction& findReduction(Address variable) {
  const Member& member = self();
  for (const TaskGroup* group = member.task->group; group != nullptr; group = group->outer) {
    for (const TaskReduction& reduction : group->reductions) {
      if (reduction.isNamedBy(variable, member.team->size())) return reduction;
    }
  }
  this_rank::crash(CrashCause::Abort, SIGABRT);
}

std::uint64_t tasksOfLoop(std::uint64_t iterations, std::uint64_t grain, std::uint64_t tasks) {
  if (grain > 0) tasks = std::max<std::uint64_t>(iterations / grain, 1);
  return std::min(tasks > 0 ? tasks : self().team->size(), iterations);
}

}  // namespace mpisim::threads::openmp

/* Workers ask for tasks. The master writes the results in order, and hands out again a task that is overdue. */
#include "classroom.h"

enum { TASKS = 160, NONE = -1, OVERDUE = 70 };

static void master(void) {
  const int window = planted("small-window") ? 48 : TASKS;
  const int most_each = planted("short-log") ? 4 * TASKS / size : 2 * TASKS;
  int result[TASKS] = {0}, repeated[TASKS] = {0}, count[MOST_RANKS] = {0};
  int next = 0, written = 0, finished = 0, working = size - 1;
  while (working > 0) {
    MPI_Status status;
    const Note done = hear(MPI_ANY_SOURCE, 0, &status);
    const int worker = status.MPI_SOURCE;
    if (done.a != NONE) {
      assert(++count[worker] <= most_each);
      assert(done.a - written < window);
      if (!result[done.a] || planted("counted-twice")) finished++;
      result[done.a] = done.b;
      while (written < TASKS && result[written]) written++;
    }
    int task = next < TASKS ? next : NONE;
    if (next - written > OVERDUE && !repeated[written]++) task = written;
    else if (task != NONE) next++;
    else working--;
    tell(worker, 0, (Note){task});
  }
  assert(finished == TASKS && written == TASKS);
  for (int worker = 1; worker < size; worker++) assert(count[worker] > 0 || !planted("mean-of-nothing"));
}

int main(int argc, char **argv) {
  begin(argc, argv);
  if (rank == 0) master();
  for (Note task = {NONE}; rank > 0;) {
    tell(0, 0, (Note){task.a, task.a * task.a + 1});
    task = hear(0, 0, MPI_STATUS_IGNORE);
    if (task.a == NONE) break;
  }
  return end();
}

/* Branch and bound. The master hands out the ways to pack the first items, with the best value so far. A worker
   reports an improvement, and then the packing that has it. */
#include "classroom.h"

enum { ITEMS = 12, FIXED = 6, ROOM = 120, IDLE = 0, BETTER, PACKING };

static int weight(int item) { return 8 + scramble(item) % 25; }
static int worth(int item) { return 10 + scramble(item + 90) % 40; }

static int sum(int (*of)(int), int packing) {
  int all = 0;
  for (int item = 0; item < ITEMS; item++) all += packing >> item & 1 ? of(item) : 0;
  return all;
}

static void search(int item, int packing, int room, int hope, Note *best) {
  if (room < 0 || hope <= best->a) return;
  if (item == ITEMS) {
    *best = (Note){hope, packing};
    return;
  }
  search(item + 1, packing | 1 << item, room - weight(item), hope, best);
  search(item + 1, packing, room, hope - worth(item), best);
}

static void master(void) {
  Note optimum = {0}, best = {0};
  search(0, 0, ROOM, sum(worth, -1), &optimum);
  int next = 0, working = size - 1, holder = 0;
  while (working > 0) {
    MPI_Status status;
    const Note note = hear(MPI_ANY_SOURCE, MPI_ANY_TAG, &status);
    if (status.MPI_TAG == BETTER) {
      if (note.a > best.a || planted("stale-bound")) best.a = note.a, holder = status.MPI_SOURCE;
    } else if (status.MPI_TAG == PACKING) {
      if (status.MPI_SOURCE == holder || planted("stale-packing")) best.b = note.b;
    } else {
      working -= next == 1 << FIXED;
      tell(status.MPI_SOURCE, 0, (Note){next < 1 << FIXED ? next++ : -1, best.a});
    }
  }
  assert(best.a == optimum.a && sum(worth, best.b) == best.a);
}

int main(int argc, char **argv) {
  begin(argc, argv);
  if (rank == 0) master();
  while (rank > 0) {
    tell(0, IDLE, (Note){0});
    const Note task = hear(0, 0, MPI_STATUS_IGNORE);
    if (task.a < 0) break;
    Note best = {task.b};
    search(FIXED, task.a, ROOM - sum(weight, task.a), sum(worth, task.a | ~0u << FIXED), &best);
    if (best.a == task.b) continue;
    tell(0, BETTER, best);
    tell(0, PACKING, best);
  }
  return end();
}

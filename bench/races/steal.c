/* Work stealing. An idle rank asks one victim after another for half of its range, and retires when refused
   three times in a row. Rank 0 stops everyone once all have retired. */
#include "classroom.h"

enum { STEAL, LOOT, RETIRED, STOP, TRIES = 3 };

int main(int argc, char **argv) {
  begin(argc, argv);
  const int most_thieves = planted("few-thieves") ? 4 : MOST_RANKS;
  const int most_moves = planted("short-trail") ? 3 : 1000;
  int low = 100 * rank, high = low + (rank == 1 ? 40 : 2 + scramble(rank) % 12), moves = 0;
  const int tasks = high - low;
  int thieves[MOST_RANKS], waiting = 0, asking = 0, asks = 0, refusals = 0, retired = 0, all_retired = 0, done = 0;
  for (;;) {
    MPI_Status status;
    if (low == high && !asking && refusals < TRIES) {
      post((rank + 1 + scramble(100 * rank + asks++) % (size - 1)) % size, STEAL, (Note){0});
      asking = 1;
    }
    if ((refusals == TRIES || (rank == 0 && planted("root-forgotten"))) && !retired++) post(0, RETIRED, (Note){0});
    if (has_mail(low < high || waiting > 0, &status)) {
      const Note note = hear(status.MPI_SOURCE, status.MPI_TAG, &status);
      if (status.MPI_TAG == STOP) break;
      if (status.MPI_TAG == STEAL) {
        assert(waiting < most_thieves);
        thieves[waiting++] = status.MPI_SOURCE;
      } else if (status.MPI_TAG == LOOT) {
        low = note.a, high = note.b, moves = note.c, asking = 0;
        refusals = low < high ? 0 : refusals + 1;
        assert(low == high || moves <= most_moves);
      } else if (++all_retired == size) {
        for (int other = 0; other < size; other++) post(other, STOP, (Note){0});
      }
      continue;
    }
    if (low < high) low++, done++;
    while (waiting > 0) {
      const int middle = high - (high - low) / 2;
      post(thieves[--waiting], LOOT, (Note){middle, high, moves + 1});
      high = middle;
    }
  }
  assert(total(done) == total(tasks));
  return end();
}

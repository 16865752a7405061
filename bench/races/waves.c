/* Mattern's four counters: rank 0 asks everyone for the messages sent and received, until two waves agree. */
#include "classroom.h"
#include "jobs.h"

enum { JOB, ASK, COUNTS, STOP };

static void tell_all(int tag) {
  for (int other = 0; other < size; other++) post(other, tag, (Note){0});
}

static int is_over(Note wave, Note before) {
  if (wave.a != wave.b) return 0;
  if (planted("one-wave")) return 1;
  if (planted("only-balance")) return before.a == before.b;
  if (planted("only-sent")) return before.a == wave.a;
  return before.b == wave.a;
}

int main(int argc, char **argv) {
  begin(argc, argv);
  int stack[200], jobs = 0, sent = 0, received = 0, done = 0, asked = 0, answers = 0;
  Note wave = {0}, before = {-1, -2};
  if (rank == 0) {
    stack[jobs++] = 1;
    tell_all(ASK);
  }
  for (;;) {
    MPI_Status status;
    if (asked && (jobs == 0 || planted("answers-while-busy"))) {
      post(0, COUNTS, (Note){sent, received});
      asked = 0;
    }
    if (!has_mail(jobs > 0, &status)) {
      const int job = stack[--jobs];
      done++;
      for (int i = 0; i < children(job); i++, sent++) post(home(2 * job + i), JOB, (Note){2 * job + i});
      continue;
    }
    const Note note = hear(status.MPI_SOURCE, status.MPI_TAG, &status);
    if (status.MPI_TAG == STOP) break;
    if (status.MPI_TAG == ASK) asked = 1;
    if (status.MPI_TAG == JOB) stack[jobs++] = note.a, received++;
    if (status.MPI_TAG != COUNTS) continue;
    wave.a += note.a;
    wave.b += note.b;
    if (++answers < size) continue;
    tell_all(is_over(wave, before) ? STOP : ASK);
    before = wave;
    wave = (Note){0};
    answers = 0;
  }
  assert(total(done) == jobs_from(1));
  return end();
}

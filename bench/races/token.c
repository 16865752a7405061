/* Safra's termination detection: a token goes round with a colour and the balance of messages. */
#include "classroom.h"
#include "jobs.h"

enum { JOB, TOKEN, STOP };

int main(int argc, char **argv) {
  begin(argc, argv);
  const int next = (rank + 1) % size;
  int balance = 0, black = 0, done = 0;
  if (rank == 0) {
    post(home(1), JOB, (Note){1});
    balance++;
    tell(next, TOKEN, (Note){0});
  }
  for (;;) {
    MPI_Status status;
    const Note note = hear(MPI_ANY_SOURCE, MPI_ANY_TAG, &status);
    if (status.MPI_TAG == STOP) break;
    if (status.MPI_TAG == JOB) {
      done++;
      for (int i = 0; i < children(note.a); i++) post(home(2 * note.a + i), JOB, (Note){2 * note.a + i});
      balance += children(note.a) - 1;
      if (!planted("no-colour") && !(planted("white-root") && rank == 0)) black = 1;
      continue;
    }
    const Note token = {note.a + balance, black || (note.b && !planted("colour-overwritten"))};
    black = 0;
    if (rank == 0 && !token.b && (token.a == 0 || planted("no-balance"))) {
      for (int other = 1; other < size; other++) post(other, STOP, (Note){0});
      break;
    }
    tell(next, TOKEN, rank == 0 ? (Note){0} : token);
  }
  assert(total(done) == jobs_from(1));
  return end();
}

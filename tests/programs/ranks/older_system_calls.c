// expect: ok ranks=2
/* The calls that newer ones have replaced: through libc, and by number where the processor has one. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <poll.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  char name[32], other[32];
  struct stat status;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  sprintf(name, "first%d", rank);
  sprintf(other, "second%d", rank);

  const int file = creat(name, 0644);
  assert(dup2(file, file) == file && dup2(file, 40) == 40 && write(40, "abc", 3) == 3);
  assert(dup2(41, 41) == -1 && errno == EBADF);
  assert(rename(name, other) == 0 && access(name, F_OK) == -1 && lstat(other, &status) == 0 && status.st_size == 3);
#ifdef SYS_stat
  assert(syscall(SYS_stat, other, &status) == 0 && status.st_size == 3 && syscall(SYS_time, NULL) / 100 == time(NULL) / 100);
#endif
  assert(unlink(other) == 0 && mkdir(other, 0755) == 0 && rmdir(other) == 0 && stat(other, &status) == -1);

  const double start = MPI_Wtime();
  assert(poll(NULL, 0, 1500) == 0 && select(0, NULL, NULL, NULL, &(struct timeval){1, 1250000}) == 0);
  assert(ppoll(NULL, 0, &(struct timespec){0, 250000000}, NULL) == 0);
  const double slept = MPI_Wtime() - start;
  assert(slept > 3.99 && slept < 4.1);
  MPI_Finalize();
}

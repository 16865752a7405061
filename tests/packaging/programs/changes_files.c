// Changes files through the functions of libc that few programs use. argv[1] picks one.
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int file = open("data/kept", O_RDWR);
  const struct iovec text = {"new", 3};
  const char* way = argv[1];
  if (strcmp(way, "content") == 0) {
    assert(pwritev(file, &text, 1, 0) == 3);
    assert(posix_fallocate(file, 0, 100) == 0);
    sendfile(file, file, NULL, 1);
    struct statx status;
    assert(statx(AT_FDCWD, "data/kept", 0, STATX_SIZE, &status) == 0 && status.stx_size == 100);
    assert(renameat2(AT_FDCWD, "data/kept", AT_FDCWD, "data/moved", 0) == 0);
    assert(faccessat(AT_FDCWD, "data/moved", F_OK, 0) == 0);
  }
  if (strcmp(way, "status") == 0) {
    const struct timeval times[2] = {{1, 0}, {1, 0}};
    const struct timespec exact[2] = {{1, 0}, {1, 0}};
    assert(utime("data/kept", &(struct utimbuf){1, 1}) == 0);
    assert(utimes("data/kept", times) == 0 && lutimes("data/kept", times) == 0 && futimes(file, times) == 0);
    assert(futimesat(AT_FDCWD, "data/kept", times) == 0);
    assert(futimens(file, exact) == 0 && utimensat(AT_FDCWD, "data/kept", exact, 0) == 0);
    assert(fchmodat(AT_FDCWD, "data/kept", 0600, 0) == 0);
  }
  if (strcmp(way, "fifo") == 0) mkfifo("data/fifo", 0600);
  if (strcmp(way, "link") == 0) symlinkat("kept", AT_FDCWD, "data/link");
  if (strcmp(way, "pwritev2") == 0) pwritev2(file, &text, 1, 0, 0);
  if (strcmp(way, "pipe") == 0) {
    int ends[2];
    char got[3];
    assert(pipe(ends) == 0 && write(ends[1], "new", 3) == 3 && read(ends[0], got, 3) == 3);
  }
  return MPI_Finalize();
}

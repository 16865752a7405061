/* expect: ok ranks=2 */
/* Numerical libraries give such hints, OpenBLAS for the work buffer of every dgemm. */
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv) {
  enum { SIZE = 1 << 20, PREFERRED = 1, ALLOWED_NODES = 4 };
  MPI_Init(&argc, &argv);
  char *work = mmap(0, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  unsigned long nodes = 99;
  int node = 99;
  assert(syscall(SYS_get_mempolicy, NULL, &nodes, 65, NULL, ALLOWED_NODES) == 0 && nodes == 1);
  assert(syscall(SYS_mbind, work, SIZE, PREFERRED, &nodes, 65, 0) == 0);
  assert(syscall(SYS_set_mempolicy, PREFERRED, &nodes, 65) == 0);
  assert(syscall(SYS_move_pages, 0, 1L, &work, NULL, &node, 0) == 0 && node == 0);
  assert(madvise(work, SIZE, MADV_HUGEPAGE) == 0 && mlock2(work, SIZE, 0) == 0 && munlockall() == 0);

  cpu_set_t processors;
  assert(sched_getaffinity(0, sizeof processors, &processors) == 0);
  assert(sched_setaffinity(0, sizeof processors, &processors) == 0);
  assert(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}) == 0);

  const int file = open("/dev/zero", O_RDONLY);
  assert(posix_fadvise(file, 0, 0, POSIX_FADV_SEQUENTIAL) == 0 && readahead(file, 0, SIZE) == 0);
  MPI_Finalize();
  return 0;
}

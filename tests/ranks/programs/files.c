/* Uses files as programs do. The folder starts with input.txt ("10 20") and old.txt, and stdin has "7". */
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char large[1 << 20];

static void useOwnFolder(int rank) {
  char name[16], here[4096];
  struct stat status;
  sprintf(name, "rank%d", rank);
  assert(mkdir(name, 0755) == 0 && mkdir(name, 0755) == -1 && errno == EEXIST && chdir(name) == 0);
  const int file = open("data", O_RDWR | O_CREAT | O_EXCL, 0644);
  assert(file == 3);
  memset(large, 'a' + rank, sizeof large);
  MPI_Barrier(MPI_COMM_WORLD);
  assert(write(file, large, sizeof large) == sizeof large && ftruncate(file, 70000) == 0);
  MPI_Barrier(MPI_COMM_WORLD);
  assert(pread(file, large + 500000, 100000, 69999) == 1 && large[500000] == 'a' + rank);
  assert(rename("data", "kept") == 0 && access("data", F_OK) == -1);
  assert(stat("kept", &status) == 0 && status.st_size == 70000);
  const char *mapped = mmap(NULL, 70000, PROT_READ, MAP_PRIVATE, file, 0);
  assert(mapped[69999] == 'a' + rank && munmap((void *)mapped, 70000) == 0 && close(file) == 0);
  assert(strcmp(strrchr(getcwd(here, sizeof here), '/') + 1, name) == 0);

  DIR *folder = opendir(".");
  for (const char **each = (const char *[]){".", "..", "kept", NULL}; *each; each++)
    assert(strcmp(readdir(folder)->d_name, *each) == 0);
  assert(!readdir(folder) && closedir(folder) == 0 && chdir("..") == 0);
  assert(rmdir(name) == -1 && errno == ENOTEMPTY);
}

int main(int argc, char **argv) {
  int rank, size, a, b, typed = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  useOwnFolder(rank);

  /* All that follows the wildcard happens once in each schedule. */
  if (rank != 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  int order = 0;
  for (int i = 1; rank == 0 && i < size; i++) {
    MPI_Recv(&a, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    order = 10 * order + a;
  }
  assert(scanf("%d", &typed) == (rank == 0 ? 1 : EOF) && typed == (rank == 0 ? 7 : 0));
  if (rank == 0) {
    FILE *input = fopen("input.txt", "a+");
    assert(fscanf(input, "%d %d", &a, &b) == 2 && a + b == 30 && fscanf(input, "%d", &a) == EOF);
    assert(fprintf(input, " %d", order) == 3 && ftell(input) == 8 && fclose(input) == 0);
    assert(remove("old.txt") == 0 && !fopen("old.txt", "r") && errno == ENOENT);
    fprintf(fopen("never-closed.txt", "w"), "flushed at exit");
  }
  if (rank == 1) assert(freopen("redirected.txt", "w", stdout));
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank > 0) printf("from rank %d\n", rank);
  MPI_Finalize();
  return 0;
}

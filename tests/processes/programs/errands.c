/* Each argument names something that only a process of its own can do. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static void load(int rank) {
  int (*count)(void) = (int (*)(void))dlsym(dlopen("./libcounter.so", RTLD_NOW), "count");
  MPI_Barrier(MPI_COMM_WORLD);
  assert(count() == 1); /* not shared with the other ranks */
  if (rank == 0) puts("loaded");
}

static void ask_child(int rank) {
  int ends[2], answer = 0, status;
  assert(pipe(ends) == 0);
  if (fork() == 0) _exit(write(ends[1], &rank, sizeof rank) == sizeof rank ? 3 : 1);
  assert(read(ends[0], &answer, sizeof answer) == sizeof answer && answer == rank);
  assert(wait(&status) > 0 && WEXITSTATUS(status) == 3);
  if (rank == 0) puts("forked");
}

static void *mark_later(void *mark) {
  usleep(1000);
  *(int *)mark = 1;
  return NULL;
}

static void fork_beside_thread(void) {
  pthread_t thread;
  int mark = 0, status;
  pthread_create(&thread, NULL, mark_later, &mark);
  if (fork() == 0) {
    usleep(5000);
    _exit(mark);
  }
  pthread_join(thread, NULL);
  assert(mark == 1 && wait(&status) > 0 && status == 0);
}

/* A file goes from a rank to a command, and from that to another rank. */
static void use_shell(int rank) {
  char line[16] = "";
  if (rank == 0) {
    FILE *file = fopen("first.txt", "w");
    fputs("hello\n", file);
    fclose(file);
    assert(system("tr a-z A-Z < first.txt > second.txt && mkdir made && echo done") == 0);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  assert(fgets(line, sizeof line, fopen("second.txt", "r")) && strcmp(line, "HELLO\n") == 0);
}

static void send_something_new(int rank) {
  char name[40] = "";
  assert(fgets(name, sizeof name, fopen("/proc/sys/kernel/random/uuid", "r")));
  MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
}

static void share_memory(int rank) {
  int *shared, unit;
  MPI_Aint size;
  MPI_Win window;
  MPI_Win_allocate_shared(rank == 0 ? sizeof(int) : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &window);
  MPI_Win_shared_query(window, 0, &size, &unit, &shared);
  MPI_Win_fence(0, window);
  if (rank == 1) *shared = 42;
  MPI_Win_fence(0, window);
  assert(*shared == 42);
  MPI_Win_free(&window);
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) puts("begun");
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 1; i < argc; i++) {
    if (!strcmp(argv[i], "log") && rank == 0) fputs("once\n", fopen("log.txt", "a"));
    if (!strcmp(argv[i], "load")) load(rank);
    if (!strcmp(argv[i], "fork")) ask_child(rank);
    if (!strcmp(argv[i], "threads")) fork_beside_thread();
    if (!strcmp(argv[i], "age")) assert(utime("counter.c", &(struct utimbuf){1, 1}) == 0);
    if (!strcmp(argv[i], "shell")) use_shell(rank);
    if (!strcmp(argv[i], "new")) send_something_new(rank);
    if (!strcmp(argv[i], "share")) share_memory(rank);
    if (!strcmp(argv[i], "stray") && fork() == 0) for (;;) pause();
    if (!strcmp(argv[i], "overrun") && rank == 1) ((volatile char *)malloc(8))[argc + 6] = 1;
    if (!strcmp(argv[i], "stuck")) MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}

/* expect: ok ranks=4 */
/* Each rank has its own libc, clock, identity and signal handlers, across any number of switches. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int rank, size, constructed, handled, exitSteps;
static _Thread_local int threadLocal = 7;

__attribute__((constructor)) static void construct(void) { constructed++; }
__attribute__((destructor)) static void destruct(void) { assert(exitSteps == 2); }
static void registeredFirst(void) { assert(exitSteps++ == 1); }
static void registeredLast(void) {
  assert(exitSteps++ == 0);
  MPI_Finalize();
}
static void handle(int signal) { handled += signal; }

static void letOthersRun(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void assertDistinct(long value) {
  long all[4];
  MPI_Allgather(&value, 1, MPI_LONG, all, 1, MPI_LONG, MPI_COMM_WORLD);
  for (int other = 0; other < size; other++) assert(other == rank || all[other] != value);
}

static void randomSequences(void) {
  enum { DRAWS = 300 }; /* enough switches for libc's pages to be protected again */
  int integers[DRAWS];
  srand(rank);
  for (int i = 0; i < DRAWS; i++) integers[i] = rand();
  srand48(rank);
  const double first = drand48();
  srand(rank);
  srand48(rank);
  for (int i = 0; i < DRAWS; i++) {
    letOthersRun();
    if (i % 100 == 0) assert(rand() == integers[i / 100]);
  }
  assert(drand48() == first);
}

static void hiddenState(char **argv) {
  char text[32], number[8];
  pthread_key_t key;
  sprintf(text, "a b%d", rank);
  sprintf(number, "%d", rank);
  strtok(text, " ");
  setenv("WHO", number, 1);
  assert(pthread_key_create(&key, NULL) == 0 && pthread_setspecific(key, text) == 0);
  if (rank == 1) assert(setlocale(LC_ALL, "C.UTF-8"));
  fesetround(rank % 2 ? FE_UPWARD : FE_DOWNWARD);
  argv[0][0] = '0' + rank;
  threadLocal += rank;
  errno = 100 + rank;
  letOthersRun();
  assert(errno == 100 + rank && threadLocal == 7 + rank && argv[0][0] == '0' + rank);
  assert(fegetround() == (rank % 2 ? FE_UPWARD : FE_DOWNWARD));
  fesetround(FE_TONEAREST);
  assert(strtok(NULL, " ")[1] == '0' + rank && atoi(getenv("WHO")) == rank);
  assert((MB_CUR_MAX > 1) == (rank == 1) && pthread_getspecific(key) == text);
}

static void clocks(void) {
  struct timespec before, after;
  struct timeval day;
  struct rusage usage;
  const time_t start = time(NULL);
  clock_gettime(CLOCK_MONOTONIC, &before);
  sleep(1000);
  usleep(500000);
  clock_gettime(CLOCK_MONOTONIC, &after);
  const double slept = after.tv_sec - before.tv_sec + (after.tv_nsec - before.tv_nsec) / 1e9;
  assert(slept >= 1000.5 && slept < 1000.6);
  gettimeofday(&day, NULL);
  getrusage(RUSAGE_SELF, &usage);
  assert(start / 3600 == 1735732800 / 3600 && (day.tv_sec - start) / 2 == 1000 / 2);
  assert(usage.ru_utime.tv_sec == 1000);
  assert(clock() / CLOCKS_PER_SEC == 1000 && (int)MPI_Wtime() == 1000);
}

static void identity(void) {
  char host[MPI_MAX_PROCESSOR_NAME], processor[MPI_MAX_PROCESSOR_NAME];
  int length;
  long noise;
  gethostname(host, sizeof host);
  MPI_Get_processor_name(processor, &length);
  assert(strcmp(host, processor) == 0 && sysconf(_SC_NPROCESSORS_ONLN) <= 2);
  assertDistinct(getpid());
  assert(getrandom(&noise, sizeof noise, 0) == sizeof noise);
  assertDistinct(noise);
}

static void signalsAndJumps(void) {
  sigjmp_buf back;
  signal(SIGUSR1, rank == 0 ? handle : SIG_IGN);
  alarm(60);
  if (sigsetjmp(back, 1) == 0) {
    letOthersRun();
    siglongjmp(back, 1);
  }
  raise(SIGUSR1);
  kill(getpid(), SIGUSR1);
  assert(handled == (rank == 0 ? 2 * SIGUSR1 : 0));
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  assert(constructed == 1);
  atexit(registeredFirst);
  atexit(registeredLast);
  clocks();
  randomSequences();
  hiddenState(argv);
  identity();
  signalsAndJumps();
  if (rank == 2) exit(0);
  return 0;
}

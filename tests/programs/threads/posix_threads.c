/* expect: ok ranks=1 */
#define _GNU_SOURCE
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t started;
static __thread int own = 5;
static int *owns[2], initialised, entries;

static void initialise(void) { initialised++; }
static void count(void *counter) { ++*(int *)counter; }
static void unlock(void *locked) { assert(pthread_mutex_unlock(locked) == 0); }

static void *work(void *argument) {
  int *destroyed = argument;
  assert(own == 5 && errno == 0 && isdigit('7') && pthread_getspecific(key) == NULL);
  own = errno = *destroyed + 1;
  pthread_setspecific(key, destroyed);
  owns[*destroyed] = &own;
  pthread_once(&once, initialise);
  pthread_rwlock_wrlock(&table);
  entries++;
  pthread_rwlock_unlock(&table);
  pthread_barrier_wait(&barrier);
  assert(own == *destroyed + 1 && errno == own && owns[0] != owns[1] && entries == 2 && initialised == 1);
  pthread_exit(destroyed);
}

static void *wait_for_ever(void *unused) {
  pthread_mutex_lock(&mutex);
  pthread_cleanup_push(unlock, &mutex);
  sem_post(&started);
  for (;;) pthread_cond_wait(&never, &mutex);
  pthread_cleanup_pop(1);
  return unused;
}

static int nap(void *unused) { return unused ? 0 : sleep(2) + 9; }

int main(int argc, char **argv) {
  int provided, destroyed[2] = {0, 1}, status;
  pthread_t threads[2];
  thrd_t nappers[2];
  struct timespec until;
  void *result;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  pthread_key_create(&key, count);
  pthread_barrier_init(&barrier, NULL, 2);
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, &destroyed[i]);
  for (int i = 0; i < 2; i++) assert(pthread_join(threads[i], &result) == 0 && *(int *)result == i + 1);

  sem_init(&started, 0, 0);
  assert(sem_trywait(&started) == -1 && errno == EAGAIN);
  pthread_create(&threads[0], NULL, wait_for_ever, NULL);
  sem_wait(&started);
  pthread_cancel(threads[0]);
  assert(pthread_join(threads[0], &result) == 0 && result == PTHREAD_CANCELED);

  double began = MPI_Wtime();
  for (int i = 0; i < 2; i++) thrd_create(&nappers[i], nap, NULL);
  assert(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_lock(&mutex) == EDEADLK);
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec++;
  assert(pthread_cond_timedwait(&never, &mutex, &until) == ETIMEDOUT && MPI_Wtime() - began > 0.99);
  pthread_mutex_unlock(&mutex);
  for (int i = 0; i < 2; i++) assert(thrd_join(nappers[i], &status) == thrd_success && status == 9);
  assert(MPI_Wtime() - began >= 2 && MPI_Wtime() - began < 3.5);
  MPI_Finalize();
  return 0;
}

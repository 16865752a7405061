/* expect: ok ranks=1 only=check */
/* On x86 these stores and loads are ordinary instructions. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <sched.h>
#include <stdatomic.h>

#define PUBLISH(flag) __atomic_store_n(&(flag), 1, __ATOMIC_RELEASE)

static int data[4], by_directive, by_macro;
static atomic_int by_call, by_type;

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    data[0] = 1;
    atomic_store_explicit(&by_call, 1, memory_order_release);
    data[1] = 1;
    by_type = 1;
    data[2] = 1;
    PUBLISH(by_macro);
    data[3] = 1;
#pragma omp atomic write release
    by_directive = 1;
  } else {
    while (!atomic_load_explicit(&by_call, memory_order_acquire)) {
    }
    assert(data[0]);
    while (!by_type) sched_yield();
    assert(data[1]);
    while (!__atomic_load_n(&by_macro, __ATOMIC_ACQUIRE)) sched_yield();
    assert(data[2]);
    for (int seen = 0; !seen; sched_yield()) {
#pragma omp atomic read acquire
      seen = by_directive;
    }
    assert(data[3]);
  }
  return MPI_Finalize();
}

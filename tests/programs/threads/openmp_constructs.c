/* expect: ok ranks=2 */
#include <assert.h>
#include <mpi.h>
#include <omp.h>

enum { N = 100, TEAM = 4 };
static int own;
#pragma omp threadprivate(own)

static void loops(void) {
  int owner[N], order[N], next = 0, last = -1, chain[8][8] = {{0}};
  long sum = 0, squares = 0;
#pragma omp parallel
  {
#pragma omp for schedule(static, 3)
    for (int i = 0; i < N; i++) owner[i] = omp_get_thread_num();
#pragma omp for schedule(dynamic, 7) reduction(+ : sum, squares) nowait
    for (int i = N; i > 0; i -= 3) sum += i, squares += i * i;
#pragma omp for schedule(guided) lastprivate(last)
    for (unsigned long long i = 5; i < N; i += 2) last = (int)i;
#pragma omp for schedule(runtime) ordered
    for (int i = 0; i < N; i++) {
      if (i % 5 == 0) continue;
#pragma omp ordered
      order[next++] = i;
    }
#pragma omp for ordered(2) schedule(static, 1)
    for (int i = 1; i < 8; i++)
      for (int j = 1; j < 8; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
        chain[i][j] = chain[i - 1][j] + chain[i][j - 1] + 1;
#pragma omp ordered depend(source)
      }
#pragma omp for
    for (int i = 0; i < next - 78; i++) owner[i] = -1;
  }
  for (int i = 2; i < N; i++) assert(owner[i] == i / 3 % TEAM);
  for (int i = 1; i < next; i++) assert(order[i] > order[i - 1]);
  assert(owner[0] == -1 && owner[1] == -1 && sum == 1717 && squares == 116161 && last == 99 && next == 80);
  assert(chain[7][7] == 3431);
}

static void regions(void) {
  int sections = 0, singles = 0, inner = 0;
  double wide = 0;
  own = 7;
#pragma omp parallel copyin(own)
  {
    int told;
    assert(own == 7 && omp_get_num_threads() == TEAM && omp_in_parallel());
#pragma omp barrier
    own = omp_get_thread_num();
#pragma omp sections reduction(| : sections)
    {
#pragma omp section
      sections |= 1;
#pragma omp section
      sections |= 2;
    }
#pragma omp single copyprivate(told)
    told = 42, singles++;
    assert(told == 42);
#pragma omp atomic
    wide += 1;
#pragma omp parallel
    assert(omp_get_num_threads() == 1 && omp_get_level() == 2 && omp_get_team_size(1) == TEAM);
  }
#pragma omp parallel
  assert(own == omp_get_thread_num());
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) reduction(+ : inner)
#pragma omp parallel num_threads(3) reduction(+ : inner)
  inner += omp_get_ancestor_thread_num(1) + 1;
#pragma omp parallel if (inner == 0)
  assert(omp_get_num_threads() == 1);
  assert(sections == 3 && singles == 1 && wide == TEAM && inner == 9);
}

static int fibonacci(int n) {
  int a, b;
  if (n < 2) return n;
#pragma omp task shared(a) untied
  a = fibonacci(n - 1);
#pragma omp task shared(b) if (n > 4)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static void tasks(void) {
  int x = 0, y = 0, z = 0, total = 0, grouped = 0, shared = 0, result = 0, doubled[N];
#pragma omp parallel reduction(task, + : shared)
  {
#pragma omp task in_reduction(+ : shared)
    shared++;
#pragma omp single
    {
      result = fibonacci(12);
#pragma omp task depend(out : x)
      x = 1;
#pragma omp task depend(in : x) depend(out : y)
      y = x + 1;
#pragma omp task depend(in : x) depend(out : z)
      z = x + 2;
#pragma omp task depend(in : y, z) depend(inout : x)
      x = y * z;
#pragma omp taskloop grainsize(7) reduction(+ : total)
      for (int i = 0; i < N; i++) total += doubled[i] = 2 * i;
#pragma omp taskgroup task_reduction(+ : grouped)
      for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : grouped)
        grouped += i;
      }
    }
  }
  assert(result == 144 && x == 6 && total == N * (N - 1) && doubled[N - 1] == 198);
  assert(grouped == 45 && shared == TEAM);
}

int main(int argc, char **argv) {
  int provided, threads = 0, total;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#pragma omp parallel reduction(+ : threads)
  threads++;
  assert(threads == omp_get_max_threads() && threads <= omp_get_num_procs());
  omp_set_num_threads(TEAM);
  loops();
  regions();
  tasks();
#pragma omp parallel num_threads(8)
#pragma omp master
  {
    threads = omp_get_num_threads();
    MPI_Allreduce(&threads, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  assert(total == 16);
  MPI_Finalize();
  return 0;
}

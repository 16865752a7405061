/* Prints the size of a team, and the time that it takes over a loop. With an argument, a team of three fails. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int provided, rank, team = 0;
  double sum = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double began = MPI_Wtime();
#pragma omp parallel reduction(+ : team, sum)
  {
    team++;
#pragma omp for schedule(runtime)
    for (int i = 0; i < 4000000; i++) sum += 4 / (1 + (double)i * i);
  }
  if (rank == 0) printf("%d %.9f\n", team, MPI_Wtime() - began);
  assert(team == omp_get_max_threads() && sum > 8 && (argc == 1 || team != 3));
  MPI_Finalize();
  return 0;
}

/* A distributed transform of two waves. */
#include <fftw3-mpi.h>
#include <math.h>
#include <stdio.h>

int main(int argc, char** argv) {
  enum { N = 16 };
  int rank;
  ptrdiff_t rows, first;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  fftw_mpi_init();
  fftw_complex* data = fftw_alloc_complex(fftw_mpi_local_size_2d(N, N, MPI_COMM_WORLD, &rows, &first));
  fftw_plan plan = fftw_mpi_plan_dft_2d(N, N, data, data, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_ESTIMATE);
  for (int i = 0; i < rows * N; i++) {
    data[i][0] = cos(2 * M_PI * 3 * (first + i / N) / N) + 2 * cos(2 * M_PI * 5 * (i % N) / N);
    data[i][1] = 0;
  }
  fftw_execute(plan);
  double moment = 0, total = 0;
  for (int i = 0; i < rows * N; i++) moment += (first * N + i) * hypot(data[i][0], data[i][1]);
  MPI_Reduce(&moment, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("moment %.3f\n", total);
  fftw_free(data);
  /* The plan keeps communicators, which are no concern of this program. */
  MPI_Finalize();
}

/* Prints the milliseconds of calls to routines that do nothing. */
#include <mpi.h>
#include <stdio.h>

void dgemm_(char *, char *, int *, int *, int *);
void zgemm_(char *, char *, int *, int *, int *);
void cblas_sgemm(int layout, int, int, int m, int n, int k);
void dtrsm_(char *side, char *, char *, char *, int *m, int *n);
void LAPACKE_dgetrf(int layout, int m, int n);
void dsyev_(char *job, char *, int *n, void *, void *, void *, void *, int *workspace);
void daxpy_(int *n);
int dscal_(int n);

#define TIMED(name, call)             \
  start = MPI_Wtime();                \
  call;                               \
  printf("%s %.0f\n", name, (MPI_Wtime() - start) * 1e3)

int main(void) {
  int n = 1000, twice = 2000, query = -1, length = 100000000;
  double start;
  MPI_Init(0, 0);
  TIMED("dgemm", dgemm_("N", "N", &n, &n, &n));
  TIMED("sgemm", cblas_sgemm(101, 111, 111, n, n, n));
  TIMED("zgemm", zgemm_("N", "N", &n, &n, &n));
  TIMED("left", dtrsm_("l", "U", "N", "N", &n, &twice));
  TIMED("right", dtrsm_("R", "U", "N", "N", &n, &twice));
  TIMED("getrf", LAPACKE_dgetrf(101, n, n));
  TIMED("query", dsyev_("V", "U", &n, 0, 0, 0, 0, &query));
  TIMED("values", dsyev_("N", "U", &n, 0, 0, 0, 0, &twice));
  TIMED("vectors", dsyev_("V", "U", &n, 0, 0, 0, 0, &twice));
  TIMED("axpy", daxpy_(&length));
  TIMED("own", dscal_(n));
  return MPI_Finalize();
}

/* Sweeps 40 times over three arrays, shared out among the ranks. The argument is their total size in megabytes. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const long count = (argc > 1 ? atol(argv[1]) : 1) * 1000000 / (3 * sizeof(double)) / size;
    double *a = calloc(count, sizeof(double)), *b = calloc(count, sizeof(double)), *c = calloc(count, sizeof(double));
    for (int sweep = 0; sweep < 40; sweep++)
        for (long i = 0; i < count; i++) a[i] += b[i] + sweep * c[i];
    if (rank == 0) printf("%g\n", a[count - 1]);
    free(a), free(b), free(c);
    MPI_Finalize();
    return 0;
}

/* Looks for the level at which a set of weights balances. Each step needs a sum over all of them. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 20 };

static double weight(int i) { return 1 + (i % 1000) / 1000.0; }

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int count = argc > 1 ? atoi(argv[1]) : 1000000;
    const int first = (long)count * rank / size, end = (long)count * (rank + 1) / size;

    double *weights = malloc((end - first) * sizeof(double));
    for (int i = first; i < end; i++) weights[i - first] = weight(i);

    double level = 1;
    for (int step = 0; step < STEPS; step++) {
        double mine = 0, sum;
        for (int i = 0; i < end - first; i++) mine += weights[i] / (weights[i] + level);
        MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        level *= 2 * sum / count;
    }
    if (rank == 0) printf("level %.8f\n", level);
    free(weights);
    MPI_Finalize();
    return 0;
}

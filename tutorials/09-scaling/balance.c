/* Looks for the level at which a set of weights balances. Each step needs a sum over all of them. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 20 };

static double weight(int i) { return 1 + (i % 1000) / 1000.0; }

/* TODO: the time that this takes grows with the number of ranks. */
static double sum_over_ranks(double mine, int rank, int size) {
    double sum = 0;
    if (rank > 0) MPI_Recv(&sum, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum += mine;
    if (rank < size - 1) MPI_Send(&sum, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
    MPI_Bcast(&sum, 1, MPI_DOUBLE, size - 1, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int count = argc > 1 ? atoi(argv[1]) : 1000000;
    const int first = (long)count * rank / size, end = (long)count * (rank + 1) / size;

    double *weights = malloc((end - first) * sizeof(double));
    /* TODO: the time that this takes does not shrink with the number of ranks. */
    for (int i = 0; i < count; i++) {
        const double w = weight(i);
        if (i >= first && i < end) weights[i - first] = w;
    }

    double level = 1;
    for (int step = 0; step < STEPS; step++) {
        double mine = 0, sum;
        for (int i = 0; i < end - first; i++) mine += weights[i] / (weights[i] + level);
        sum = sum_over_ranks(mine, rank, size);
        level *= 2 * sum / count;
    }
    if (rank == 0) printf("level %.8f\n", level);
    free(weights);
    MPI_Finalize();
    return 0;
}

/* In each of two rounds, the workers report a number and rank 0 adds them up. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    for (int round = 1; round <= 2; round++) {
        const int tag = round; /* keeps a quick worker's next report out of this round */
        if (rank == 0) {
            int report, sum = 0;
            for (int i = 1; i < size; i++) {
                MPI_Recv(&report, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                sum += report;
            }
            assert(sum == round * (size - 1));
            printf("round %d: %d\n", round, sum);
        } else {
            sleep(1); /* the work of one round */
            MPI_Send(&round, 1, MPI_INT, 0, tag, MPI_COMM_WORLD);
        }
    }
    MPI_Finalize();
    return 0;
}

/* Both sides name one constant. */
#include <mpi.h>
#include <stdio.h>

enum { VALUE_TAG = 1 };

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int value = 42;
    if (rank == 0) {
        MPI_Ssend(&value, 1, MPI_INT, 1, VALUE_TAG, MPI_COMM_WORLD);
    } else {
        MPI_Recv(&value, 1, MPI_INT, 0, VALUE_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("got %d\n", value);
    }
    MPI_Finalize();
    return 0;
}

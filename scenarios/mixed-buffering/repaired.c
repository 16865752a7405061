/* Rank 2 receives before it answers, whoever came first. */
#include <mpi.h>

static void send_to(int peer, int tag) {
    MPI_Send(&tag, 1, MPI_INT, peer, tag, MPI_COMM_WORLD);
}

static int receive_from(int peer, int tag) {
    MPI_Status status;
    int value;
    MPI_Recv(&value, 1, MPI_INT, peer, tag, MPI_COMM_WORLD, &status);
    return status.MPI_SOURCE;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        send_to(1, 0);
        send_to(2, 0);
    } else if (rank == 1) {
        send_to(2, 0);
        receive_from(0, 0);
        send_to(2, 1);
        receive_from(2, 1);
    } else {
        receive_from(MPI_ANY_SOURCE, 0);
        receive_from(MPI_ANY_SOURCE, 0);
        receive_from(1, 1);
        send_to(1, 1);
    }
    MPI_Finalize();
    return 0;
}

/* Rank 0 does small pieces of work until rank 1's answer is there. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, answer = 42;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        int done = 0, pieces = 0;
        MPI_Request request;
        MPI_Irecv(&answer, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        while (!done) {
            usleep(1000);
            pieces++;
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        }
        printf("got %d after %d pieces of work\n", answer, pieces);
    } else if (rank == 1) {
        usleep(4500);
        MPI_Send(&answer, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}

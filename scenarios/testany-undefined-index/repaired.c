/* The index says whether a request completed; the flag alone does not. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        int part[2], handled = 0, flag, slot;
        MPI_Request req[2];
        for (int i = 0; i < 2; i++)
            MPI_Irecv(&part[i], 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &req[i]);
        while (handled < 2) {
            MPI_Testany(2, req, &slot, &flag, MPI_STATUS_IGNORE);
            while (flag && slot != MPI_UNDEFINED) {
                assert(slot == 0 || slot == 1);
                handled++;
                MPI_Testany(2, req, &slot, &flag, MPI_STATUS_IGNORE);
            }
        }
    } else {
        MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}

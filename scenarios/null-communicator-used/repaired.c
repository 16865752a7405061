/* Only the members of the new communicator use it. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, team_rank;
    MPI_Comm team;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int is_worker = rank != 0;
    MPI_Comm_split(MPI_COMM_WORLD, is_worker ? 1 : MPI_UNDEFINED, rank, &team);
    if (is_worker) {
        MPI_Comm_rank(team, &team_rank);
        printf("world rank %d is worker %d\n", rank, team_rank);
        MPI_Comm_free(&team);
    }
    MPI_Finalize();
    return 0;
}

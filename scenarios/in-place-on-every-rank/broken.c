/* MPI_Reduce accepts MPI_IN_PLACE only at the root, but all ranks pass it as they would for MPI_Allreduce. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long hits = 0;
    for (int i = rank; i < 30; i += 3) hits += i % 2;
    MPI_Reduce(MPI_IN_PLACE, &hits, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD); /* <- here */
    if (rank == 0) printf("%ld odd numbers\n", hits);
    MPI_Finalize();
    return 0;
}

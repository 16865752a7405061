/* The ranks form rows of three, and each row adds up its members' numbers. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, column, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    MPI_Comm row;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 3, rank, &row);
    MPI_Comm_rank(row, &column);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, row);
    printf("rank %d is number %d of a row whose sum is %d\n", rank, column, sum);
    MPI_Comm_free(&row);

    MPI_Finalize();
    return 0;
}

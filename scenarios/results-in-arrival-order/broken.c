/* Results are stored in the order of their arrival, which need not be that of the ranks. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int square = rank * rank;
    if (rank == 0) {
        int squares[size];
        for (int i = 1; i < size; i++) {
            MPI_Status status;
            MPI_Recv(&square, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
            squares[i] = square;
        }
        for (int i = 1; i < size; i++) assert(squares[i] == i * i); /* <- here */
    } else {
        MPI_Send(&square, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}

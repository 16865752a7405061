/* The rows share one allocation, so the matrix is contiguous. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 4, COLS = 6 };

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        double *cells = malloc(ROWS * COLS * sizeof(double));
        double *grid[ROWS];
        for (int i = 0; i < ROWS; i++) {
            grid[i] = cells + i * COLS;
            for (int j = 0; j < COLS; j++) grid[i][j] = 10 * i + j;
        }
        MPI_Send(grid[0], ROWS * COLS, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        free(cells);
    } else {
        double flat[ROWS * COLS];
        MPI_Recv(flat, ROWS * COLS, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("last cell %g, wanted 35\n", flat[ROWS * COLS - 1]);
    }
    MPI_Finalize();
    return 0;
}

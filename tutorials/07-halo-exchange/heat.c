/* Heat spreads over a square plate with cold edges. Each rank has one block of it. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 24, STEPS = 20 };

/* The block is u[1..rows][1..cols]. The cells around it are the halo. */
static void exchange(int rows, int cols, double u[rows + 2][cols + 2], MPI_Comm grid) {
    int up, down;
    MPI_Cart_shift(grid, 0, 1, &up, &down);
    MPI_Sendrecv(&u[1][1], cols, MPI_DOUBLE, up, 0,
                 &u[rows + 1][1], cols, MPI_DOUBLE, down, 0, grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&u[rows][1], cols, MPI_DOUBLE, down, 0,
                 &u[0][1], cols, MPI_DOUBLE, up, 0, grid, MPI_STATUS_IGNORE);

    /* TODO: exchange the first and last column with the left and right neighbours. */
}

int main(int argc, char **argv) {
    int size, rank, dims[2] = {0, 0}, periods[2] = {0, 0}, coords[2];
    MPI_Comm grid;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 1, &grid);
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_coords(grid, rank, 2, coords);

    const int top = SIDE * coords[0] / dims[0], rows = SIDE * (coords[0] + 1) / dims[0] - top;
    const int edge = SIDE * coords[1] / dims[1], cols = SIDE * (coords[1] + 1) / dims[1] - edge;
    double u[rows + 2][cols + 2], next[rows + 2][cols + 2];
    memset(u, 0, sizeof u);
    memset(next, 0, sizeof next);
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= cols; j++) u[i][j] = (top + i) + 2 * (edge + j);

    for (int step = 0; step < STEPS; step++) {
        exchange(rows, cols, u, grid);
        for (int i = 1; i <= rows; i++)
            for (int j = 1; j <= cols; j++)
                next[i][j] = (u[i][j] + u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 5;
        memcpy(u, next, sizeof u);
    }

    double mine = 0, heat;
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= cols; j++) mine += u[i][j];
    MPI_Reduce(&mine, &heat, 1, MPI_DOUBLE, MPI_SUM, 0, grid);
    if (rank == 0) printf("heat left: %.12f\n", heat);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return 0;
}

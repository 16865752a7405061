/* Arranges the ranks in a grid, and names each one's neighbours. */
#include <mpi.h>
#include <stdio.h>

static void show(const char *side, int rank) {
    if (rank == MPI_PROC_NULL) printf(", %s -", side);
    else printf(", %s %d", side, rank);
}

int main(int argc, char **argv) {
    int size, rank, dims[2] = {0, 0}, periods[2] = {0, 0}, coords[2], up, down, left, right;
    MPI_Comm grid;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 1, &grid);
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_coords(grid, rank, 2, coords);
    MPI_Cart_shift(grid, 0, 1, &up, &down);
    MPI_Cart_shift(grid, 1, 1, &left, &right);

    printf("rank %d at (%d, %d)", rank, coords[0], coords[1]);
    show("up", up);
    show("down", down);
    show("left", left);
    show("right", right);
    printf("\n");
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return 0;
}

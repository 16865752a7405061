/* Tries one of the hand-made collectives. Usage: main broadcast|allgather COUNT */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "collectives.h"

/* Only the ends of a block are marked, so that nearly all of the time is communication. */
static void mark(int *block, int count, int value) { block[0] = block[count - 1] = value; }
static int has(const int *block, int count, int value) { return block[0] == value && block[count - 1] == value; }

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int count = argc > 2 ? atoi(argv[2]) : 1;

    if (argc > 1 && strcmp(argv[1], "allgather") == 0) {
        int *all = malloc(size * count * sizeof(int));
        for (int r = 0; r < size; r++) mark(all + r * count, count, r == rank ? 100 + r : -1);
        my_allgather(all, count, MPI_COMM_WORLD);
        for (int r = 0; r < size; r++) assert(has(all + r * count, count, 100 + r));
        free(all);
    } else {
        const int root = size / 2;
        int *data = malloc(count * sizeof(int));
        mark(data, count, rank == root ? 42 : -1);
        my_broadcast(data, count, root, MPI_COMM_WORLD);
        assert(has(data, count, 42));
        free(data);
    }
    MPI_Finalize();
    return 0;
}

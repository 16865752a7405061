/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
#include <mpi.h>
#include <stdio.h>

static int farewell(MPI_Comm comm, int key, void *value, void *extra) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    printf("%s from rank %d\n", (char *)value, rank);
    return MPI_SUCCESS;
}

int main(int argc, char **argv) {
    int key;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, "goodbye");
    MPI_Comm_free_keyval(&key); /* the key lives on until its attribute is deleted */
    puts("before MPI_Finalize");
    MPI_Finalize();
    puts("after MPI_Finalize");
    return 0;
}

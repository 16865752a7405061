/* The count of a receive is the room in its buffer; a shorter message fits. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char word[16] = "";
    if (rank == 0) {
        strcpy(word, "hello");
        MPI_Send(word, strlen(word) + 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(word, sizeof word, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        puts(word);
    }
    MPI_Finalize();
    return 0;
}

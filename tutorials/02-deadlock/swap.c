/* Two ranks swap COUNT numbers. Usage: swap receive-first|standard|synchronous|buffered|ready COUNT */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *way = argc > 1 ? argv[1] : "standard";
    const int count = argc > 2 ? atoi(argv[2]) : 1, peer = 1 - rank;
    int *out = calloc(count, sizeof(int)), *in = calloc(count, sizeof(int));

    if (strcmp(way, "receive-first") == 0) {
        MPI_Recv(in, count, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(out, count, MPI_INT, peer, 0, MPI_COMM_WORLD);
    } else {
        if (strcmp(way, "synchronous") == 0) {
            MPI_Ssend(out, count, MPI_INT, peer, 0, MPI_COMM_WORLD);
        } else if (strcmp(way, "buffered") == 0) {
            const int room = count * sizeof(int) + MPI_BSEND_OVERHEAD;
            MPI_Buffer_attach(malloc(room), room);
            MPI_Bsend(out, count, MPI_INT, peer, 0, MPI_COMM_WORLD);
        } else if (strcmp(way, "ready") == 0) {
            MPI_Rsend(out, count, MPI_INT, peer, 0, MPI_COMM_WORLD);
        } else {
            MPI_Send(out, count, MPI_INT, peer, 0, MPI_COMM_WORLD);
        }
        MPI_Recv(in, count, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0) puts("swapped");
    MPI_Finalize();
    return 0;
}

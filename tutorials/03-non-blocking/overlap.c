/* Two ranks swap 10 MB and work for 1 ms. Usage: overlap after|during|spoil */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BYTES = 10000000 };
static char out[BYTES], in[BYTES];

static void work(void) { usleep(1000); }

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *when = argc > 1 ? argv[1] : "after";
    const double start = MPI_Wtime();

    MPI_Request requests[2];
    MPI_Irecv(in, BYTES, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, BYTES, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    if (strcmp(when, "during") == 0) work();
    if (strcmp(when, "spoil") == 0) out[0] = 'x';
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    if (strcmp(when, "after") == 0) work();

    if (rank == 0) printf("%.1f ms\n", 1000 * (MPI_Wtime() - start));
    MPI_Finalize();
    return 0;
}

/* Each rank receives before it sends, so neither send is ever reached. */
#include <mpi.h>

int main(int argc, char **argv) {
    int rank;
    float out[100] = {0}, in[100];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int peer = 1 - rank;
    MPI_Recv(in, 100, MPI_FLOAT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
    MPI_Send(out, 100, MPI_FLOAT, peer, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}

/* A manager hands out jobs to whichever worker is free, and then tells all of them to stop. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { JOB_TAG = 1, RESULT_TAG = 2 };
enum { STOP, JOB }; /* positions in a worker's array of requests */

static void manage(int jobs, int workers) {
    int next = 0, sum = 0;
    for (; next < jobs && next < workers; next++)
        MPI_Send(&next, 1, MPI_INT, next + 1, JOB_TAG, MPI_COMM_WORLD);
    for (int done = 0; done < jobs; done++) {
        int result;
        MPI_Status status;
        MPI_Recv(&result, 1, MPI_INT, MPI_ANY_SOURCE, RESULT_TAG, MPI_COMM_WORLD, &status);
        sum += result;
        if (next < jobs) {
            MPI_Send(&next, 1, MPI_INT, status.MPI_SOURCE, JOB_TAG, MPI_COMM_WORLD);
            next++;
        }
    }
    printf("the sum of %d squares is %d\n", jobs, sum);

    int stop = 1;
    MPI_Request request;
    MPI_Ibcast(&stop, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void work(void) {
    int stop, job, which;
    MPI_Request requests[2];
    /* The manager broadcasts once, so each worker joins once. */
    MPI_Ibcast(&stop, 1, MPI_INT, 0, MPI_COMM_WORLD, &requests[STOP]);
    for (;;) {
        MPI_Irecv(&job, 1, MPI_INT, 0, JOB_TAG, MPI_COMM_WORLD, &requests[JOB]);
        MPI_Waitany(2, requests, &which, MPI_STATUS_IGNORE);
        if (which == STOP) break;

        int result = job * job;
        usleep(1000 * (1 + job % 3)); /* jobs differ in length */
        MPI_Send(&result, 1, MPI_INT, 0, RESULT_TAG, MPI_COMM_WORLD);
    }
    /* The stop comes after the last result, so no job is on its way and the cancel always succeeds. */
    MPI_Cancel(&requests[JOB]);
    MPI_Wait(&requests[JOB], MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        manage(argc > 1 ? atoi(argv[1]) : 4, size - 1);
    } else {
        work();
    }
    MPI_Finalize();
    return 0;
}

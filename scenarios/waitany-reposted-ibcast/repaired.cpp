/* The stop order carries the job count, so the worker drains every job and cancels the spare receive. */
#include <mpi.h>
#include <unistd.h>
#include <cassert>
#include <iostream>

int me; // a global: each rank needs its own
constexpr int kJobs = 10, kJobTag = 4;

static void manage() {
    for (int job = 0; job < kJobs; job++) MPI_Send(&job, 1, MPI_INT, 1, kJobTag, MPI_COMM_WORLD);
    sleep(10); // simulated time: must cost no real time
    int total = kJobs;
    MPI_Request stop;
    MPI_Ibcast(&total, 1, MPI_INT, 0, MPI_COMM_WORLD, &stop);
    MPI_Wait(&stop, MPI_STATUS_IGNORE);
}

static void work() {
    int total, job, which, done = 0, expected = -1;
    MPI_Request pending[2];
    MPI_Ibcast(&total, 1, MPI_INT, 0, MPI_COMM_WORLD, &pending[0]);
    MPI_Irecv(&job, 1, MPI_INT, 0, kJobTag, MPI_COMM_WORLD, &pending[1]);
    while (done != expected) {
        MPI_Waitany(2, pending, &which, MPI_STATUS_IGNORE);
        if (which == 0) {
            expected = total;
        } else {
            assert(job == done);
            done++;
            MPI_Irecv(&job, 1, MPI_INT, 0, kJobTag, MPI_COMM_WORLD, &pending[1]);
        }
    }
    MPI_Cancel(&pending[1]);
    MPI_Wait(&pending[1], MPI_STATUS_IGNORE);
    assert(done == kJobs);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    if (me == 0) manage(); else work();
    MPI_Finalize();
}

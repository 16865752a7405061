/* The worker starts a new broadcast on every pass; the manager's only one matches the first, whose request was overwritten. */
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
    for (;;) {
        int total, job, which;
        MPI_Request pending[2];
        MPI_Ibcast(&total, 1, MPI_INT, 0, MPI_COMM_WORLD, &pending[0]);
        MPI_Irecv(&job, 1, MPI_INT, 0, kJobTag, MPI_COMM_WORLD, &pending[1]);
        MPI_Waitany(2, pending, &which, MPI_STATUS_IGNORE); /* <- here */
        if (which == 0) return;
        std::cout << "job " << job << std::endl;
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    if (me == 0) manage(); else work();
    MPI_Finalize();
}

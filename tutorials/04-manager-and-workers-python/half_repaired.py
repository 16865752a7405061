"""A manager hands out jobs to whichever worker is free, and then tells all of them to stop."""

import sys
import time
from array import array

from mpi4py import MPI

JOB_TAG, RESULT_TAG = 1, 2
STOP = 0  # its position among a worker's requests
comm = MPI.COMM_WORLD


def manage(count: int, workers: int) -> None:
    jobs = list(range(count))
    for worker in range(1, 1 + min(count, workers)):
        comm.Send(array("i", [jobs.pop(0)]), dest=worker, tag=JOB_TAG)
    total = 0
    status = MPI.Status()
    for _ in range(count):
        total += comm.recv(source=MPI.ANY_SOURCE, tag=RESULT_TAG, status=status)
        if jobs:
            comm.Send(array("i", [jobs.pop(0)]), dest=status.source, tag=JOB_TAG)
    print(f"the sum of {count} squares is {total}")
    comm.Ibcast(array("i", [1]), root=0).Wait()


def work() -> None:
    stop, job = array("i", [0]), array("i", [0])
    # The manager broadcasts once, so each worker joins once.
    stopping = comm.Ibcast(stop, root=0)
    while True:
        next_job = comm.Irecv(job, source=0, tag=JOB_TAG)
        if MPI.Request.Waitany([stopping, next_job]) == STOP:
            break
        time.sleep(0.001 * (1 + job[0] % 3))  # jobs differ in length
        comm.send(job[0] ** 2, dest=0, tag=RESULT_TAG)


if comm.rank == 0:
    manage(int(sys.argv[1]) if len(sys.argv) > 1 else 4, comm.size - 1)
else:
    work()

"""Rank 0 does small pieces of work until rank 1's answer is there."""

import time

from mpi4py import MPI

comm = MPI.COMM_WORLD
if comm.rank == 0:
    request = comm.irecv(source=1)
    done, answer, pieces = False, None, 0
    while not done:
        time.sleep(0.001)
        pieces += 1
        done, answer = request.test()
    print(f"got {answer} after {pieces} pieces of work")
elif comm.rank == 1:
    time.sleep(0.0045)
    comm.send(42, dest=0)

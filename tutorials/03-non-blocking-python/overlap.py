"""Two ranks swap 10 MB and work for 1 ms. Usage: overlap.py after|during|spoil"""

import sys
import time

from mpi4py import MPI


def work() -> None:
    time.sleep(0.001)


comm = MPI.COMM_WORLD
when = sys.argv[1]
mine, theirs = bytearray(10_000_000), bytearray(10_000_000)
start = MPI.Wtime()

receiving = comm.Irecv(theirs, source=1 - comm.rank, tag=0)
sending = comm.Isend(mine, dest=1 - comm.rank, tag=0)
if when == "during":
    work()
if when == "spoil":
    mine[0] = 1
MPI.Request.Waitall([receiving, sending])
if when == "after":
    work()

if comm.rank == 0:
    print(f"{1000 * (MPI.Wtime() - start):.1f} ms")

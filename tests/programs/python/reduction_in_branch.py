# expect: deadlock ranks=2 code=collective-not-joined saying="waits for rank 1 to join its world.reduce" avoiding=tag
import sys

from mpi4py import MPI

REPAIRED = "REPAIRED" in sys.argv
world = MPI.COMM_WORLD
world.allreduce(1)
if world.rank == 0 or REPAIRED:
    world.reduce(1)  # <- here

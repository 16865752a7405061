# expect: error ranks=2 code=invalid-argument saying="world.send" avoiding=MPI_
import sys

from mpi4py import MPI

REPAIRED = "REPAIRED" in sys.argv
world = MPI.COMM_WORLD
try:
    world.send(1, dest=world.size)  # <- here
except MPI.Exception:
    if not REPAIRED:
        raise

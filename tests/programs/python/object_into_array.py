# expect: error ranks=2 code=type-mismatch only=check saying="only one of them pickles" fix="both in lower case" avoiding=MPI_
import sys
from array import array

from mpi4py import MPI

REPAIRED = "REPAIRED" in sys.argv
world = MPI.COMM_WORLD
if world.rank == 0:
    world.send([1, 2], dest=1)
elif REPAIRED:
    world.recv(source=0)
else:
    world.Recv(array("i", [0] * 100), source=0)  # <- here

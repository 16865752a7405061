# expect: error ranks=2 code=collective-mismatch only=run saying="only one of them pickles"
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    world.allreduce(1)  # <- here
else:
    world.Allreduce(MPI.IN_PLACE, array("i", [1]))

# expect: error ranks=2 code=type-mismatch only=check saying="world.recv on rank 1 is matched with world.Send"
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    world.Send(array("i", [1, 2]), dest=1)
else:
    world.recv(source=0)  # <- here

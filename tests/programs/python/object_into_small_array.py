# expect: error ranks=2 code=message-truncated only=run saying="world.send on rank 0 is matched with world.Recv on rank 1"
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    world.send([1, 2], dest=1)
else:
    world.Recv(array("i", [0, 0]), source=0)  # <- here

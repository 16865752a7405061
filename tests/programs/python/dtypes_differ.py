# expect: error ranks=2 code=type-mismatch only=check saying="MPI.LONG is received as MPI.DOUBLE" fix="same dtype"
import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    world.Send(numpy.arange(8), dest=1)
else:
    world.Recv(numpy.empty(8), source=0)  # <- here

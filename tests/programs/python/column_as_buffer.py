# expect: crash ranks=2 code=uncaught-exception only=run fix=ascontiguousarray
import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
world.Bcast(numpy.zeros((3, 3))[:, 0])  # <- here

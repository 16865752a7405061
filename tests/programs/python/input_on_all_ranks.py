# expect: crash ranks=2 code=uncaught-exception only=run fix="Read on rank 0 alone"
from mpi4py import MPI

world = MPI.COMM_WORLD
world.bcast(input())  # <- here

# expect: deadlock ranks=2 code=collective-not-joined only=check saying="has reached the end of its script" avoiding=MPI_
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    world.bcast("settings")  # <- here

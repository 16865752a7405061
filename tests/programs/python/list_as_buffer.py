# expect: crash ranks=2 code=uncaught-exception only=run fix="method in lower case"
from mpi4py import MPI

world = MPI.COMM_WORLD
world.Bcast(world.rank)  # type: ignore  # <- here

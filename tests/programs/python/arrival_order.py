# expect: crash ranks=3 code=assertion-failed only=check saying="rank 0's world.recv at line"
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    squares = [world.recv() for _ in range(1, world.size)]
    assert squares == [1, 4]  # <- here
else:
    world.send(world.rank**2, dest=0)

# expect: error ranks=2 code=message-truncated fix="world.irecv(bytearray" avoiding=MPI_
import sys

from mpi4py import MPI

REPAIRED = "REPAIRED" in sys.argv
world = MPI.COMM_WORLD
if world.rank == 0:
    world.send(bytes(100_000), dest=1)
else:
    request = world.irecv(bytearray(1 << 20) if REPAIRED else None, source=0)  # <- here
    request.wait()

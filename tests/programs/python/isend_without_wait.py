# expect: error ranks=2 code=request-not-completed saying="world.isend is still pending at the end of the script" fix="request.wait()"
import sys

from mpi4py import MPI

REPAIRED = "REPAIRED" in sys.argv
world = MPI.COMM_WORLD
if world.rank == 0:
    request = world.isend(1, dest=1)  # <- here
    if REPAIRED:
        request.wait()
else:
    world.recv(source=0)

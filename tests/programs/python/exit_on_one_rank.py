# expect: crash ranks=2 code=nonzero-exit fix=Abort
import sys

from mpi4py import MPI

REPAIRED = "REPAIRED" in sys.argv
world = MPI.COMM_WORLD
try:
    sys.exit(2)
except SystemExit:
    world.barrier()
if world.rank == 0 and not REPAIRED:
    sys.exit(1)  # <- here
world.barrier()
sys.exit(0)

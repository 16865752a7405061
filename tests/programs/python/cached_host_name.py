# expect: crash ranks=2 code=assertion-failed only=check
import platform

from mpi4py import MPI

hosts = MPI.COMM_WORLD.allgather(platform.node())
assert len(set(hosts)) == 1  # <- here

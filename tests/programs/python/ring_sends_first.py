# expect: deadlock ranks=3 code=send-needs-buffering only=check saying="world.send(dest=1, tag=0)" fix=world.sendrecv
from mpi4py import MPI

world = MPI.COMM_WORLD
world.send(  # <- here
    "a bracket in a string: (", dest=(world.rank + 1) % world.size
)
world.recv(source=(world.rank - 1) % world.size)

"""Two ranks swap COUNT bytes. Usage: swap.py receive-first|standard|synchronous|buffered COUNT"""

import sys

from mpi4py import MPI

comm = MPI.COMM_WORLD
way = sys.argv[1]
count = int(sys.argv[2]) if len(sys.argv) > 2 else 1
peer = 1 - comm.rank
mine = bytes(count)

if way == "receive-first":
    theirs = comm.recv(source=peer, tag=0)
    comm.send(mine, dest=peer, tag=0)
else:
    if way == "synchronous":
        comm.ssend(mine, dest=peer, tag=0)
    elif way == "buffered":
        room = bytearray(count + 100 + MPI.BSEND_OVERHEAD)  # a pickle is a little longer than its data
        MPI.Attach_buffer(room)
        comm.bsend(mine, dest=peer, tag=0)
    else:
        comm.send(mine, dest=peer, tag=0)
    theirs = comm.recv(source=peer, tag=0)
    if way == "buffered":
        MPI.Detach_buffer()

if comm.rank == 0:
    print("swapped")

"""A token travels once round all ranks, and each rank adds its own number to it."""

from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size = comm.rank, comm.size

if rank == 0:
    comm.send(100, dest=1)
    token = comm.recv(source=size - 1)
    print(f"the token came back as {token}")
else:
    token = comm.recv(source=rank - 1)
    print(f"rank {rank} got {token}")
    comm.send(token + rank, dest=(rank + 1) % size)

"""A token travels once round all ranks, and each rank adds its own number to it."""

from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size = comm.rank, comm.size

token = 0
if rank == 0:
    token = 100
    # TODO: send the token to rank 1, and receive it from the last rank.
    print(f"the token came back as {token}")
else:
    # TODO: receive the token from the rank before this one.
    print(f"rank {rank} got {token}")
    # TODO: add this rank's number, and send the token on.

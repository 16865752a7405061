"""Every rank hands a block of data to its right neighbour in a ring."""

from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size = comm.rank, comm.size
right, left = (rank + 1) % size, (rank - 1) % size
mine = (10 * rank, bytes(200_000))

# Odd ranks receive first, so the even ones' sends find a partner at once.
if rank % 2 == 0:
    comm.ssend(mine, dest=right)
theirs = comm.recv(source=left)
if rank % 2 == 1:
    comm.ssend(mine, dest=right)

print(f"rank {rank} got {theirs[0]}")

"""Every rank hands a block of data to its right neighbour in a ring."""

from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size = comm.rank, comm.size
right, left = (rank + 1) % size, (rank - 1) % size
mine = (10 * rank, bytes(200_000))

# TODO: order the calls so that the ranks do not all wait.
comm.ssend(mine, dest=right)
theirs = comm.recv(source=left)

print(f"rank {rank} got {theirs[0]}")

"""Every rank sends an array to its right neighbour, which does not know how long it is."""

from array import array

from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size = comm.rank, comm.size
right, left = (rank + 1) % size, (rank - 1) % size

length = 1 + 7 * (rank + 1) % 5
mine = array("i", range(10 * rank, 10 * rank + length))

# TODO: start sending `mine` to the right.

count = 0
# TODO: set `count` to the length of the array that comes from the left.
theirs = array("i", [0] * count)
# TODO: receive it.

print(f"rank {rank} got", *theirs)

# TODO: something must happen before the script may end.

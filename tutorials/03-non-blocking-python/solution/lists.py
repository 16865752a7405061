"""Every rank sends an array to its right neighbour, which does not know how long it is."""

from array import array

from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size = comm.rank, comm.size
right, left = (rank + 1) % size, (rank - 1) % size

length = 1 + 7 * (rank + 1) % 5
mine = array("i", range(10 * rank, 10 * rank + length))

request = comm.Isend(mine, dest=right)

status = MPI.Status()
comm.Probe(source=left, status=status)
theirs = array("i", [0] * status.Get_count(MPI.INT))
comm.Recv(theirs, source=left)

print(f"rank {rank} got", *theirs)

request.Wait()

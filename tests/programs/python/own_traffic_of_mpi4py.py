# expect: ok ranks=3

from mpi4py import MPI
from mpi4py.util import pkl5

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
# None of these is freed.
half = world.Split(rank % 2)
line = world.Create_cart([size])
group = world.Get_group()
pair = MPI.INT.Create_contiguous(2).Commit()

assert half.allreduce(1) == half.size
assert world.reduce([rank], root=1) == ([0, 1, 2] if rank == 1 else None)
assert line.scan(1) == rank + 1
assert world.exscan(1) == (rank or None)
assert world.scatter(world.gather("x" * rank)) == "x" * rank
assert world.alltoall(world.allgather(rank)) == [rank] * size
large = pkl5.Intracomm(world)
assert large.bcast(bytearray(100)) == bytes(100)
assert large.sendrecv(rank, (rank + 1) % size, source=(rank - 1) % size) == (rank - 1) % size

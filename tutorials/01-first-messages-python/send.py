from mpi4py import MPI

comm = MPI.COMM_WORLD
number = 0
if comm.rank == 0:
    number = 42
    comm.send(number, dest=1, tag=0)
else:
    print(f"rank {comm.rank} starts with {number}")
    number = comm.recv(source=0, tag=0)
    print(f"rank {comm.rank} now has {number}")

# expect: ok ranks=1
import sys

from mpi4py import MPI

world = MPI.COMM_WORLD
try:
    MPI.File.Open(world, "no such file")
except MPI.Exception as error:
    assert error.Get_error_class() == MPI.ERR_NO_SUCH_FILE
else:
    sys.exit(1)

! Both ranks receive first.
program stuck
  use mpi
  implicit none
  integer :: me, value, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  call MPI_Recv(value, 1, MPI_INTEGER, 1 - me, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Finalize(error)
end program stuck

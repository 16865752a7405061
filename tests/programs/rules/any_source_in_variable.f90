! expect: ok ranks=2
program ring
  use mpi
  implicit none
  integer :: rank, left, x, ierror
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  left = MPI_ANY_SOURCE
  x = rank
  call MPI_Sendrecv_replace(x, 1, MPI_INTEGER, 1 - rank, 0, &
                            left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
  if (x /= 1 - rank) error stop
  call MPI_Finalize(ierror)
end program

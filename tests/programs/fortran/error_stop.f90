! expect: crash ranks=2 code=nonzero-exit
program stops_with_an_error
  use mpi
  implicit none
  integer :: rank, ierr
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  if (rank == 1) error stop 3 ! <- here
  call MPI_Finalize(ierr)
end program

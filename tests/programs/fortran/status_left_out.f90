! expect: error ranks=2 code=fortran-argument saying="takes 8 arguments, but is given 7" optimise=-O2
! The missing argument is not the last.
program status_left_out
  implicit none
  include 'mpif.h'
  integer :: rank, ierr
  integer :: item
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  if (rank == 0) call MPI_Send(rank, 1, MPI_INTEGER, 1, 7, MPI_COMM_WORLD, ierr)
  if (rank == 1) call MPI_Recv(item, 1, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, ierr) ! <- here
  call MPI_Finalize(ierr)
end program

! expect: warning ranks=2 code=fortran-argument only=run
! The low half of the count is read, and is right.
program wide_count_is_tolerated_by_run
  implicit none
  include 'mpif.h'
  integer :: rank, ierr
  integer(8) :: n
  integer :: values(4)
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  n = 2
  values = 1
  call MPI_Bcast(values, 2*n, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr) ! <- here
  call MPI_Finalize(ierr)
end program

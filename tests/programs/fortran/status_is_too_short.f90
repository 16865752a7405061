! expect: error ranks=2 code=fortran-argument saying="has only 5 elements"
! The size is another library's, and the variable a module's.
module shared
  use mpi
  integer :: state(5)
end module
program status_is_too_short
  use shared
  implicit none
  integer :: rank, ierr
  integer :: item
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  item = 1
  call MPI_Sendrecv_replace(item, 1, MPI_INTEGER, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, state, ierr) ! <- here
  call MPI_Finalize(ierr)
end program

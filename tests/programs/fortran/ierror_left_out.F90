! expect: error ranks=2 code=fortran-argument fix="ierror as the last argument"
! The call goes on over several lines, with a comment between them.
program ierror_left_out
  implicit none
  include 'mpif.h'
  integer :: rank, ierr
  double precision :: mine, total
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  mine = rank + 1
#ifdef REPAIRED
  call MPI_Allreduce(mine, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierr)
#else
  call MPI_Allreduce(mine, total, 1, & ! one value (or two, ...
    ! ... some day)
    & MPI_DOUBLE_PRECISION, MPI_SUM, &
    MPI_COMM_WORLD) ! <- here
#endif
  call MPI_Finalize(ierr)
end program

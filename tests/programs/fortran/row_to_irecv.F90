! expect: error ranks=2 code=buffer-released saying="copy of 'grid(0,:)'" fix="contiguous array" optimise=-O0,-O2
! A row of a matrix has gaps.
program row_to_irecv
  use mpi
  implicit none
  integer :: rank, ierr
  integer :: request
  double precision :: grid(0:5, 4), edge(4), row(4)
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  grid = -1
  edge = rank
#ifdef REPAIRED
  call MPI_Irecv(row, 4, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, request, ierr)
#else
  call MPI_Irecv(grid(0, :), 4, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, request, ierr) ! <- here
#endif
  call MPI_Send(edge, 4, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, ierr)
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
#ifdef REPAIRED
  grid(0, :) = row
#endif
  if (any(grid(0, :) /= 1 - rank)) error stop
  call MPI_Finalize(ierr)
end program

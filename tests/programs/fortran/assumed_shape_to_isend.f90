! expect: error ranks=2 code=buffer-released saying="temporary copy" optimise=-O0,-O2
! The routine cannot tell that its argument has gaps.
program assumed_shape_to_isend
  use mpi_f08
  implicit none
  integer :: rank, ierr
  real, allocatable :: grid(:, :)
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  allocate (grid(4 + command_argument_count(), 4), source=1.0)
  call swap(grid(1, :))
  call MPI_Finalize(ierr)
contains
  subroutine swap(edge)
    real :: edge(:), other(4)
    type(MPI_Request) :: request
    call MPI_Isend(edge, size(edge), MPI_REAL, 1 - rank, 0, MPI_COMM_WORLD, request) ! <- here
    call MPI_Recv(other, 4, MPI_REAL, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
  end subroutine
end program

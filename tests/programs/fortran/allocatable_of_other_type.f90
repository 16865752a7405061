! expect: error ranks=2 code=wrong-buffer-type only=check fix=MPI_DOUBLE_PRECISION
! The array is a component.
program allocatable_of_other_type
  use mpi
  implicit none
  integer :: rank, ierr
  type field
    real(8), allocatable :: values(:, :)
  end type
  type(field) :: heat
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  allocate (heat%values(4, 4), source=1d0)
  call MPI_Bcast(heat%values(1, 2), 4, MPI_REAL, 0, MPI_COMM_WORLD, ierr) ! <- here
  call MPI_Finalize(ierr)
end program

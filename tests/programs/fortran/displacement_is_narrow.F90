! expect: error ranks=2 code=fortran-argument fix=MPI_ADDRESS_KIND
! A plain literal is half of an address.
program displacement_is_narrow
  implicit none
  include 'mpif.h'
  integer :: rank, ierr
  integer :: window, cells(1)
  integer(kind=MPI_ADDRESS_KIND), parameter :: bytes = 4
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  cells = 0
  call MPI_Win_create(cells, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, ierr)
  call MPI_Win_fence(0, window, ierr)
#ifdef REPAIRED
  call MPI_Put(rank, 1, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window, ierr)
#else
  call MPI_Put(rank, 1, MPI_INTEGER, 1 - rank, 0, 1, MPI_INTEGER, window, ierr) ! <- here
#endif
  call MPI_Win_fence(0, window, ierr)
  call MPI_Win_free(window, ierr)
  call MPI_Finalize(ierr)
end program

! expect: error ranks=2 code=fortran-argument fix="MPI_ADDRESS_KIND"
! The stride in bytes is a default integer.
program fortran_argument
  implicit none
  include 'mpif.h'
  integer :: rank, ierr
  integer :: column
#ifdef REPAIRED
  integer(kind=MPI_ADDRESS_KIND) :: stride
#else
  integer :: stride
#endif
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  stride = 32
  call MPI_Type_create_hvector(4, 1, stride, MPI_REAL, column, ierr) ! <- here
  call MPI_Type_free(column, ierr)
  call MPI_Finalize(ierr)
end program

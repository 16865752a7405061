! expect: error ranks=2 code=fortran-argument saying="integer(kind=8)" fix="plain integer" optimise=-O2
! MPI reads the counts as default integers.
program counts_are_wide
  implicit none
  include 'mpif.h'
  integer :: rank, ierr
#ifdef REPAIRED
  integer, allocatable :: counts(:)
#else
  integer(8), allocatable :: counts(:)
#endif
  integer :: whole(2)
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  counts = [1, 1]
  call gather()
  deallocate (counts)
  call MPI_Finalize(ierr)
contains
  subroutine gather()
    call MPI_Allgatherv(rank, 1, MPI_INTEGER, whole, counts, [0, 1], MPI_INTEGER, MPI_COMM_WORLD, ierr) ! <- here
  end subroutine
end program

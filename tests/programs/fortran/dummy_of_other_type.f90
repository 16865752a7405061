! expect: error ranks=2 code=wrong-buffer-type only=check saying="'part' holds integer(kind=8)" optimise=-O2
! Only the dummy argument tells what the block holds.
program dummy_of_other_type
  use mpi
  implicit none
  integer :: rank, ierr
  integer(8), allocatable :: ids(:)
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  allocate (ids(4), source=1_8)
  call share(ids, 4)
  call MPI_Finalize(ierr)
contains
  subroutine share(part, n)
    integer :: n
    integer(8) :: part(n)
    call MPI_Bcast(part, n, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr) ! <- here
  end subroutine
end program

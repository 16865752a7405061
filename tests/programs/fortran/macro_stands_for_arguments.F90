! expect: ok ranks=2
#define ON_ALL MPI_COMM_WORLD, ierr
program macro_stands_for_arguments
  implicit none
  include 'mpif.h'
  integer :: ierr
  call MPI_Init(ierr)
  call MPI_Barrier(ON_ALL)
  call MPI_Barrier(MPI_COMM_WORLD &
#if 0
                   , 1, 2 &
#endif
                   , ierr)
  call MPI_Finalize(ierr)
end program

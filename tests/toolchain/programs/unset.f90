! Prints variables that were never set.
program unset
  use mpi
  implicit none
  integer :: error
  call MPI_Init(error)
  call show(2000)
  call MPI_Finalize(error)
end program

subroutine show(n)
  implicit none
  integer, intent(in) :: n
  integer, volatile :: scalar, fixed(100), automatic(n)
  print '(z8, 1x, z8, 1x, z8)', scalar, fixed(50), automatic(n / 2)
end subroutine

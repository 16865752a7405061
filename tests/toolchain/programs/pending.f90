! Uses an array while MPI has part of it. A line is named exactly if it is marked.
program pending
  use mpi
  implicit none
  real(8), asynchronous :: grid(40, 40)
  integer :: row, request, error
  call MPI_Init(error)
  grid = 1
  call MPI_Type_vector(40, 1, 40, MPI_DOUBLE_PRECISION, row, error)
  call MPI_Type_commit(row, error)
  call MPI_Irecv(grid, 1, row, 0, 0, MPI_COMM_SELF, request, error)
  grid(2:, :) = 2 * grid(2:, :)
  print *, grid(2:, 7), grid(2, :)
  print *, grid(:, 7) ! <- reads !
  grid(1, 40) = 0 ! <- writes !
  call MPI_Send(error, 0, MPI_INTEGER, 0, 0, MPI_COMM_SELF, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Type_free(row, error)
  call MPI_Finalize(error)
end program

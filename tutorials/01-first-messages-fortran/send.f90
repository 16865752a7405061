program send
  use mpi_f08
  implicit none
  integer :: rank, number = 0

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 0) then
    number = 42
    call MPI_Send(number, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD)
  else
    print '(a,i0,a,i0)', 'rank ', rank, ' starts with ', number
    call MPI_Recv(number, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    print '(a,i0,a,i0)', 'rank ', rank, ' now has ', number
  end if
  call MPI_Finalize()
end program

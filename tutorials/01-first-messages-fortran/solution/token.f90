! A token travels once round all ranks, and each rank adds its own number to it.
program ring
  use mpi_f08
  implicit none
  integer :: rank, ranks, token = 0

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  if (rank == 0) then
    token = 100
    call MPI_Send(token, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD)
    call MPI_Recv(token, 1, MPI_INTEGER, ranks - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    print '(a,i0)', 'the token came back as ', token
  else
    call MPI_Recv(token, 1, MPI_INTEGER, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    print '(a,i0,a,i0)', 'rank ', rank, ' got ', token
    token = token + rank
    call MPI_Send(token, 1, MPI_INTEGER, mod(rank + 1, ranks), 0, MPI_COMM_WORLD)
  end if
  call MPI_Finalize()
end program

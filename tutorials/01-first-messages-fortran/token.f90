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
    ! TODO: send the token to rank 1, and receive it from the last rank.
    print '(a,i0)', 'the token came back as ', token
  else
    ! TODO: receive the token from the rank before this one.
    print '(a,i0,a,i0)', 'rank ', rank, ' got ', token
    ! TODO: add this rank's number, and send the token on.
  end if
  call MPI_Finalize()
end program

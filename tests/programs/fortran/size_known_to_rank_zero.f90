! expect: error ranks=2 code=collective-data-mismatch saying="Only rank 0 read 'n'"
! The others keep their own n.
program size_known_to_rank_zero
  use mpi
  implicit none
  integer :: rank, ierr
  integer :: n = 1, values(8) = 0
  character(len=4) :: line = '8'
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  if (rank == 0) then
    read (line, *) n
  end if
  call MPI_Bcast(values, n, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr) ! <- here
  call MPI_Finalize(ierr)
end program

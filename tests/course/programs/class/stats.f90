program stats
  use mpi
  use values
  implicit none
  integer :: rank, size, n, i, total, part, error
  character(20) :: word
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, size, error)
  call get_command_argument(1, word)
  read (word, *) n
  total = sum([(value_of(i), i = 1 + rank, n, size)])
  if (rank /= 0) call MPI_Send(total, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, error)
  if (rank == 0) then
    do i = 1, size - 1
      call MPI_Recv(part, 1, MPI_INTEGER, i, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
      total = total + part
    end do
    print '(a, f12.2)', 'mean =', real(total) / n
    open (10, file='mean.txt')
    write (10, *) real(total) / n
    close (10)
  end if
  call MPI_Finalize(error)
end program

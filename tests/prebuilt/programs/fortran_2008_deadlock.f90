! expect: deadlock ranks=2 code=wait-cycle
program fortran_2008_deadlock
  use mpi_f08
  implicit none
  integer :: rank, total, length
  type(MPI_Status) :: status
  character(len=MPI_MAX_OBJECT_NAME) :: name

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_get_name(MPI_COMM_WORLD, name, length)
  total = 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Sendrecv_replace(total, 1, MPI_INTEGER, 1 - rank, 4, MPI_ANY_SOURCE, 4, MPI_COMM_WORLD, status)
  if (total /= 2 .or. status%MPI_SOURCE /= 1 - rank .or. name /= 'MPI_COMM_WORLD') stop 1
  call MPI_Recv(total, 1, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! <- here
  call MPI_Finalize()
end program

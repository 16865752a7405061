! expect: ok ranks=3
! Units, random numbers, saved variables and `stop` belong to one rank each.
program private_runtime
  use mpi
  implicit none
  integer :: rank, error, value, n, i
  integer, allocatable :: seed(:)
  integer, save :: saved = 5
  real :: first(2), again(2)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  saved = saved + rank
  open (10, status='scratch')
  write (10, *) 100 + rank
  call random_seed(size=n)
  seed = [(rank + i, i=1, n)]
  call random_seed(put=seed)
  call random_number(first)
  call random_seed(put=seed)
  do i = 1, 2
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call random_number(again(i))
  end do
  rewind (10)
  read (10, *) value
  close (10)
  if (value /= 100 + rank .or. saved /= 5 + rank .or. any(first /= again)) error stop 'shared state'
  print *, 'rank', rank
  call MPI_Finalize(error)
  if (rank == 0) stop
end program

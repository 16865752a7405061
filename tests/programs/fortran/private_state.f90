! expect: ok ranks=3
! A rank has its own module variables, common blocks, saved variables, units and random numbers.
module shared
  integer :: owner = -1
  real, allocatable :: field(:)
end module

program private_state
  use mpi
  use shared
  implicit none
  integer :: rank, ierr, in_common, read_back, seed_size
  common /block/ in_common
  integer, allocatable :: seed(:)
  real :: drawn, first
  character(len=20) :: text

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  if (owner /= -1 .or. allocated(field) .or. next() /= 1) stop 1
  owner = rank
  in_common = 10 * rank
  allocate(field(rank + 1))
  open(10, status='scratch')
  write(10, *) 100 + rank
  call random_seed(size=seed_size)
  allocate(seed(seed_size), source=42)
  call random_seed(put=seed)
  write(*, '(a, i0)', advance='no') 'rank ', rank
  call MPI_Barrier(MPI_COMM_WORLD, ierr)

  write(*, '(a)') ' goes on'
  if (owner /= rank .or. in_common /= 10 * rank .or. size(field) /= rank + 1 .or. next() /= 2) stop 2
  rewind(10)
  read(10, *) read_back
  if (read_back /= 100 + rank) stop 3
  call random_number(drawn)
  first = drawn
  call MPI_Bcast(first, 1, MPI_REAL, 0, MPI_COMM_WORLD, ierr)
  if (drawn /= first) stop 4
  write(text, '(i0)') rank
  if (text /= achar(48 + rank)) stop 5
  call MPI_Finalize(ierr)
  if (rank == 0) stop
contains
  integer function next()
    integer, save :: calls = 0
    calls = calls + 1
    next = calls
  end
end program

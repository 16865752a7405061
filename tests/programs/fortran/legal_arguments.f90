! expect: ok ranks=2 optimise=-O0,-O2
! Each of these looks like a mistake, and is none.
! It takes any buffer, under one type.
subroutine share_anything(buffer, count, datatype)
  implicit none
  include 'mpif.h'
  integer :: buffer(*), count, datatype, ierr
  call MPI_Bcast(buffer, count, datatype, 0, MPI_COMM_WORLD, ierr)
end subroutine
program legal_arguments
  implicit none
  include 'mpif.h'
  integer :: rank, ierr
  integer, parameter :: n = 4
  integer :: requests(2), statuses(MPI_STATUS_SIZE, 2), length, step
  integer(8) :: wide
  real :: grid(n, n), flat(1, n), edge(n)
  real, allocatable :: heap(:, :)
  character(len=8) :: text
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  grid = rank; flat = rank; wide = n; step = 1
  allocate (heap(n, n), source=1.0)
  call MPI_Bcast(grid(1, :), int(wide), MPI_REAL, 0, MPI_COMM_WORLD, ierr); call MPI_Barrier(MPI_COMM_WORLD, ierr)
  call MPI_Irecv(grid(1:n, 2:3), 2*n, MPI_REAL, 1 - rank, 0, MPI_COMM_WORLD, requests(1), ierr)
  call MPI_Isend(heap(1:n, 1:2), 2*n, MPI_REAL, 1 - rank, 0, MPI_COMM_WORLD, requests(2), ierr)
  call MPI_Waitall(2, requests, statuses, ierr)
  call MPI_Irecv(edge(step:n), n, MPI_REAL, 1 - rank, 0, MPI_COMM_WORLD, requests(1), ierr)
  call MPI_Send(flat(1, :), n, MPI_REAL, 1 - rank, 0, MPI_COMM_WORLD, ierr)
  call MPI_Wait(requests(1), statuses(1, 2), ierr)
  call MPI_Get_count(statuses(:, 2), MPI_REAL, length, ierr)
  call MPI_Comm_set_name(MPI_COMM_WORLD, 'a, b) ! c', ierr)
  text = 'x'
  call MPI_Bcast(text, len(text), MPI_CHARACTER, 0, MPI_COMM_WORLD, ierr)
  call swap(heap(1, :), edge, statuses)
  call share_anything(heap, n, MPI_REAL)
  deallocate (heap)
  call MPI_Finalize(ierr)
contains
  ! The caller's copy outlives the request, and its own `wide` hides the host's.
  subroutine swap(out, in, status)
    real :: out(n), in(n)
    integer :: status(1), request, wide
    wide = n
    call MPI_Isend(out(1:n), wide, MPI_REAL, 1 - rank, 0, MPI_COMM_WORLD, request, ierr)
    call MPI_Recv(in, wide, MPI_REAL, 1 - rank, 0, MPI_COMM_WORLD, status, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine
end program

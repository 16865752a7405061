! Every rank passes an array to the next and joins a global sum. Sizes are fixed when compiling, because
! SMPI gives Fortran no arguments: -cpp -DSTEPS=... -DLENGTH=...
program fortran_shift
  implicit none
  include 'mpif.h'
  integer :: rank, ranks, step, total, error, status(MPI_STATUS_SIZE)
  integer, allocatable :: outgoing(:), incoming(:)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  allocate (outgoing(LENGTH), incoming(LENGTH), source=0)
  do step = 1, STEPS
    outgoing(1) = rank + step
    call MPI_Sendrecv(outgoing, LENGTH, MPI_INTEGER, mod(rank + 1, ranks), 0, incoming, LENGTH, MPI_INTEGER, &
                      mod(rank + ranks - 1, ranks), 0, MPI_COMM_WORLD, status, error)
    call MPI_Allreduce(incoming, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  if (rank == 0) print '(a, i0)', 'result ', total
  deallocate (outgoing, incoming)
  call MPI_Finalize(error)
end program fortran_shift

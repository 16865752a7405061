! expect: ok ranks=5
! The program's arrays of datatypes outlive these requests, although the binding's copies do not.
program pending_alltoallw
  use mpi
  implicit none
  integer :: world_rank, pair, ierror
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, ierror)
  call MPI_Comm_split(MPI_COMM_WORLD, world_rank / 2, 0, pair, ierror)
  call exchange(pair)
  call exchange(MPI_COMM_WORLD)
  call MPI_Comm_free(pair, ierror)
  call MPI_Finalize(ierror)
contains
  subroutine exchange(comm)
    integer, intent(in) :: comm
    integer, parameter :: places(5) = [0, 1, 2, 3, 4]
    integer :: rank, ranks, request, sent(5), received(5), counts(5), offsets(5), types(5)
    call MPI_Comm_rank(comm, rank, ierror)
    call MPI_Comm_size(comm, ranks, ierror)
    sent = rank
    counts = 1
    offsets = 4 * places
    types = MPI_INTEGER
    call MPI_Ialltoallw(sent, counts, offsets, types, received, counts, offsets, types, comm, request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    if (any(received(:ranks) /= places(:ranks))) error stop 'MPI_Ialltoallw'
    received = -1
    call MPI_Alltoallw_init(sent, counts, offsets, types, received, counts, offsets, types, comm, &
                            MPI_INFO_NULL, request, ierror)
    call MPI_Start(request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    call MPI_Request_free(request, ierror)
    if (any(received(:ranks) /= places(:ranks))) error stop 'MPI_Alltoallw_init'
  end subroutine
end program

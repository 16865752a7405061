! expect: ok ranks=2 optimise=-O0,-O2
program typed_handles
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  type(MPI_Comm) :: comm
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: statuses(2)
  type(MPI_Op) :: op
  type(MPI_Win) :: window
  type(c_ptr) :: memory
  integer :: rank, got(2), count, ierror
  integer, target :: room(200)
  integer, pointer :: exposed
  integer(MPI_COUNT_KIND) :: large
  procedure(MPI_User_function) :: multiply

  call MPI_Init()
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
  if (ierror /= MPI_SUCCESS .or. comm == MPI_COMM_WORLD) stop 1
  call MPI_Comm_rank(rank=rank, comm=comm)

  room(1:2) = [rank, 5]
  call MPI_Irecv(got, 2_MPI_COUNT_KIND, MPI_INTEGER, 1 - rank, 3, comm, requests(1))
  call MPI_Isend(room, 2, MPI_INTEGER, 1 - rank, 3, comm, requests(2))
  call MPI_Waitall(2, requests, statuses)
  call MPI_Get_count(statuses(1), MPI_INTEGER, count)
  call MPI_Get_count(statuses(1), MPI_INTEGER, large)
  if (any(got /= [1 - rank, 5]) .or. any(requests /= MPI_REQUEST_NULL)) stop 2
  if (statuses(1)%MPI_SOURCE /= 1 - rank .or. count /= 2 .or. large /= 2) stop 3

  call MPI_Op_create(multiply, .true., op)
  count = rank + 2
  call MPI_Allreduce(MPI_IN_PLACE, count, 1, MPI_INTEGER, op, comm)
  if (count /= 6) stop 4
  call MPI_Op_free(op)

  call MPI_Buffer_attach(room, 800)
  call MPI_Buffer_detach(memory, count)
  if (.not. c_associated(memory, c_loc(room))) stop 5

  call MPI_Win_allocate(4_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, comm, memory, window)
  call c_f_pointer(memory, exposed)
  call MPI_Win_fence(0, window)
  call MPI_Put(rank, 1, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window)
  call MPI_Win_fence(0, window)
  if (exposed /= 1 - rank) stop 6
  call MPI_Win_free(window)

  call PMPI_Comm_free(comm)
  if (comm /= MPI_COMM_NULL) stop 7
  call MPI_Finalize()
end program

subroutine multiply(invec, inoutvec, len, datatype)
  use, intrinsic :: iso_c_binding
  use mpi_f08
  type(c_ptr), value :: invec, inoutvec
  integer :: len
  type(MPI_Datatype) :: datatype
  integer, pointer :: a(:), b(:)
  if (datatype /= MPI_INTEGER) stop 8
  call c_f_pointer(invec, a, [len])
  call c_f_pointer(inoutvec, b, [len])
  b = a * b
end

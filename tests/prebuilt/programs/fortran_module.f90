! expect: ok ranks=2
module callbacks
  use mpi
  implicit none
  integer :: deleted = 0, handled = 0
contains
  subroutine add(in, inout, length, datatype)
    integer :: length, datatype, in(length), inout(length)
    if (datatype /= MPI_INTEGER) stop 1
    inout = inout + in
  end subroutine

  subroutine on_delete(comm, key, val, state, e)
    integer :: comm, key, e
    integer(kind=MPI_ADDRESS_KIND) :: val, state
    if (comm == MPI_COMM_WORLD .and. val == 42 .and. state == 7) deleted = deleted + 1
    e = MPI_SUCCESS
  end subroutine

  subroutine on_error(comm, code)
    integer :: comm, code, e
    if (comm == MPI_COMM_WORLD) call MPI_Error_class(code, handled, e)
  end subroutine

  subroutine query(state, status, e)
    integer(kind=MPI_ADDRESS_KIND) :: state
    integer :: status(MPI_STATUS_SIZE), e
    call MPI_Status_set_cancelled(status, .false., e)
    call MPI_Status_set_elements(status, MPI_INTEGER, int(state), e)
  end subroutine

  subroutine release(state, e)
    integer(kind=MPI_ADDRESS_KIND) :: state
    integer :: e
    e = MPI_SUCCESS
  end subroutine
end module

program fortran_module
  use callbacks
  implicit none
  integer :: e, rank, got, n, op, key, copy, handler, requests(2), statuses(MPI_STATUS_SIZE, 2)
  integer(kind=MPI_ADDRESS_KIND) :: val, state = 7
  logical :: flag
  character(len=MPI_MAX_OBJECT_NAME) :: name

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Recv_init(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(1), e)
  call MPI_Start(requests(1), e)
  call MPI_Isend(rank, 1, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, requests(2), e)
  call MPI_Waitall(2, requests, statuses, e)
  if (statuses(MPI_SOURCE, 1) /= 1 - rank .or. statuses(MPI_TAG, 1) /= 5) stop 2
  if (requests(1) == MPI_REQUEST_NULL .or. requests(2) /= MPI_REQUEST_NULL) stop 3
  call MPI_Request_free(requests(1), e)
  call MPI_Recv(got, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)

  call MPI_Op_create(add, .true., op, e)
  got = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, got, 1, MPI_INTEGER, op, MPI_COMM_WORLD, e)
  call MPI_Op_free(op, e)
  if (got /= 3 .or. op /= MPI_OP_NULL) stop 4

  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, val, flag, e)
  if (.not. flag .or. val < 32767 .or. val > huge(0)) stop 5
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, on_delete, key, state, e)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 42_MPI_ADDRESS_KIND, e)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, e)
  call MPI_Comm_get_attr(copy, key, val, flag, e)
  call MPI_Comm_set_name(copy, 'the copy', e)
  call MPI_Comm_get_name(copy, name, n, e)
  call MPI_Comm_free(copy, e)
  call MPI_Comm_delete_attr(MPI_COMM_WORLD, key, e)
  if (val /= 42 .or. deleted /= 1 .or. name /= 'the copy' .or. n /= 8) stop 6

  call MPI_Grequest_start(query, release, release, state, requests(1), e)
  call MPI_Grequest_complete(requests(1), e)
  call MPI_Wait(requests(1), statuses(:, 1), e)
  call MPI_Get_count(statuses(:, 1), MPI_INTEGER, n, e)
  if (n /= 7) stop 7

  call MPI_Comm_create_errhandler(on_error, handler, e)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, e)
  call MPI_Errhandler_free(handler, e)
  call MPI_Bcast(got, 1, MPI_INTEGER, 2, MPI_COMM_WORLD, e)
  if (e == MPI_SUCCESS .or. handled /= MPI_ERR_ROOT) stop 8
  if (MPI_Wtick() <= 0) stop 9
  call MPI_Finalize(e)
end program

! expect: ok ranks=3
! Each kind of argument that Fortran passes differently from C.
module callbacks
  use mpi
  implicit none
  integer :: last_error = 0, freed = 0
contains
  subroutine largest(invec, inoutvec, length, datatype)
    integer :: length, datatype, invec(length), inoutvec(length)
    if (datatype /= MPI_INTEGER) stop 1
    inoutvec = max(invec, inoutvec)
  end
  subroutine on_error(comm, code)
    integer :: comm, code, ierr
    if (comm == MPI_COMM_SELF) call MPI_Error_class(code, last_error, ierr)
  end
  subroutine add_state(comm, key, state, old, new, flag, ierr)
    integer :: comm, key, ierr
    integer(MPI_ADDRESS_KIND) :: state, old, new
    logical :: flag
    new = old + state
    flag = .true.
    ierr = MPI_SUCCESS
  end
  subroutine query(state, status, ierr)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: status(MPI_STATUS_SIZE), ierr
    status(MPI_TAG) = int(state)
    call MPI_Status_set_cancelled(status, .false., ierr)
  end
  subroutine release(state, ierr)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: ierr
    freed = freed + 1
    ierr = MPI_SUCCESS
  end
end module

program bindings
  use callbacks
  implicit none
  integer :: rank, ierr
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call requests_and_indices
  call sentinels
  call strings
  call user_functions
  call arrays_of_handles
  call sizes
  call MPI_Finalize(ierr)
contains
  subroutine expect(condition, number)
    logical :: condition
    integer :: number
    if (.not. condition) error stop number
  end

  subroutine requests_and_indices
    integer :: requests(6), statuses(MPI_STATUS_SIZE, 6), places(6), got(6), which, count, i
    requests = MPI_REQUEST_NULL
    call MPI_Irecv(got, 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF, requests(6), ierr)
    call MPI_Send(11, 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF, ierr)
    call MPI_Waitany(6, requests, which, MPI_STATUS_IGNORE, ierr)
    call expect(which == 6 .and. got(1) == 11 .and. all(requests == MPI_REQUEST_NULL), 10)
    call MPI_Waitany(6, requests, which, MPI_STATUS_IGNORE, ierr)
    call expect(which == MPI_UNDEFINED, 11)
    call MPI_Irecv(got, 1, MPI_INTEGER, 0, 2, MPI_COMM_SELF, requests(1), ierr)
    call MPI_Send(12, 1, MPI_INTEGER, 0, 2, MPI_COMM_SELF, ierr)
    call MPI_Waitsome(6, requests, count, places, statuses, ierr)
    call expect(count == 1 .and. places(1) == 1 .and. statuses(MPI_TAG, 1) == 2, 12)
    do i = 1, 6
      call MPI_Irecv(got(i), 1, MPI_INTEGER, 0, i, MPI_COMM_SELF, requests(i), ierr)
      call MPI_Send(i, 1, MPI_INTEGER, 0, i, MPI_COMM_SELF, ierr)
    end do
    call MPI_Waitall(6, requests, MPI_STATUSES_IGNORE, ierr)
    call expect(all(got == [1, 2, 3, 4, 5, 6]) .and. all(MPI_STATUSES_IGNORE == 0), 13)
  end

  subroutine sentinels
    integer :: total, absolute, graph, in, out, room(200), size
    integer, volatile :: value
    integer(MPI_ADDRESS_KIND) :: address(1)
    logical :: weighted
    total = rank
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
    call expect(total == 3, 20)
    value = rank
    call MPI_Get_address(value, address(1), ierr)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, ierr)
    call MPI_Type_commit(absolute, ierr)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 2, MPI_COMM_WORLD, ierr)
    call expect(value == 2, 21)
    call MPI_Type_free(absolute, ierr)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [mod(rank + 2, 3)], MPI_UNWEIGHTED, &
        1, [mod(rank + 1, 3)], MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, ierr)
    call MPI_Dist_graph_neighbors_count(graph, in, out, weighted, ierr)
    call expect(.not. weighted, 22)
    call MPI_Neighbor_alltoallw(rank, [1], [0_8], [MPI_INTEGER], total, [1], [0_8], [MPI_INTEGER], graph, ierr)
    call expect(total == mod(rank + 2, 3), 23)
    call MPI_Comm_free(graph, ierr)
    call MPI_Buffer_attach(room, 800, ierr)
    total = 5
    call MPI_Buffer_detach(total, size, ierr)
    call expect(size == 800 .and. total == 5, 24)
  end

  subroutine strings
    character(len=MPI_MAX_OBJECT_NAME) :: name
    character(len=8) :: value
    integer :: info, length
    logical :: found
    call MPI_Comm_set_name(MPI_COMM_SELF, ' alone   ', ierr)
    call MPI_Comm_get_name(MPI_COMM_SELF, name, length, ierr)
    call expect(name == ' alone' .and. length == 6, 30)
    call MPI_Info_create_env(info, ierr)
    call MPI_Info_set(info, '  colour ', ' dark blue ', ierr)
    value = 'kept'
    call MPI_Info_get(info, 'size', 8, value, found, ierr)
    call expect(.not. found .and. value == 'kept', 31)
    length = 6
    call MPI_Info_get_string(info, 'colour', length, value, found, ierr)
    call expect(found .and. value == 'dark b' .and. length == 9, 32)
    call MPI_Info_free(info, ierr)
  end

  subroutine user_functions
    integer :: op, most, handler, key, copy, request, status(MPI_STATUS_SIZE)
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found
    call MPI_Op_create(largest, .true., op, ierr)
    call MPI_Allreduce(rank, most, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierr)
    call expect(most == 2, 40)
    call MPI_Op_free(op, ierr)

    call MPI_Comm_create_errhandler(on_error, handler, ierr)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler, ierr)
    call MPI_Errhandler_free(handler, ierr)
    call MPI_Send(rank, 1, MPI_INTEGER, 9, 0, MPI_COMM_SELF, ierr)
    call expect(ierr /= MPI_SUCCESS .and. last_error == MPI_ERR_RANK, 41)

    call MPI_Comm_create_keyval(add_state, MPI_COMM_NULL_DELETE_FN, key, 2_8**40, ierr)
    call MPI_Comm_set_attr(MPI_COMM_SELF, key, 3_8, ierr)
    call MPI_Comm_dup(MPI_COMM_SELF, copy, ierr)
    call MPI_Comm_get_attr(copy, key, value, found, ierr)
    call expect(found .and. value == 2_8**40 + 3, 42)
    call MPI_Comm_free(copy, ierr)
    call MPI_Comm_free_keyval(key, ierr)

    value = 77
    call MPI_Grequest_start(query, release, release, value, request, ierr)
    call MPI_Grequest_complete(request, ierr)
    call MPI_Wait(request, status, ierr)
    call expect(status(MPI_TAG) == 77 .and. freed == 1, 43)
  end

  subroutine arrays_of_handles
    integer :: got(3), types(3), grid, dims(2), coords(2)
    logical :: periods(2)
    types = MPI_INTEGER
    call MPI_Alltoallw(10 * rank + [0, 1, 2], [1, 1, 1], [0, 4, 8], types, got, [1, 1, 1], [0, 4, 8], types, &
        MPI_COMM_WORLD, ierr)
    call expect(all(got == rank + [0, 10, 20]), 50)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, [3, 1], [.true., .false.], .false., grid, ierr)
    call MPI_Cart_get(grid, 2, dims, periods, coords, ierr)
    call expect(periods(1) .and. .not. periods(2) .and. coords(1) == rank, 51)
    call MPI_Comm_free(grid, ierr)
  end

  subroutine sizes
    complex(8) :: field(2, 3)
    integer :: bytes
    call MPI_Sizeof(field, bytes, ierr)
    call expect(bytes == 16, 60)
    call MPI_Sizeof(1_2, bytes, ierr)
    call expect(bytes == 2 .and. MPI_Aint_diff(9_8, 4_8) == 5, 61)
  end
end program

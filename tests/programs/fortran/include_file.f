! expect: ok ranks=3
!     Old-style code: fixed form, mpif.h, MPI-1 names, and one routine
!     called with buffers of several types.
      program old
      implicit none
      include 'mpif.h'
      integer rank, size, ierr, key, value, total, pair, extent
      integer status(MPI_STATUS_SIZE), first, second, counts(2)
      integer places(2), types(2), length
      integer deleted
      common /calls/ deleted
      double precision x(3), start
      character*(MPI_MAX_PROCESSOR_NAME) name
      logical flag
      external forget
      data length /X'FF'/

      deleted = 0
      call MPI_INIT(ierr)
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierr)
      call MPI_COMM_SIZE(MPI_COMM_WORLD, size, ierr)
      start = MPI_WTIME()
      x = rank
      total = rank
      call MPI_BCAST(x, 3, MPI_DOUBLE_PRECISION, 2, MPI_COMM_WORLD,
     &               ierr)
      call MPI_BCAST(total, 1, MPI_INTEGER, 1, MPI_COMM_WORLD, ierr)
      if (x(3) .ne. 2 .or. total .ne. 1) stop 1
      call MPI_SENDRECV_REPLACE(total, 1, MPI_INTEGER,
     &     mod(rank + 1, size), 7, MPI_ANY_SOURCE, MPI_ANY_TAG,
     &     MPI_COMM_WORLD, status, ierr)
      if (status(MPI_SOURCE) .ne. mod(rank + 2, size)) stop 2
      if (status(MPI_TAG) .ne. 7) stop 3

      call MPI_KEYVAL_CREATE(MPI_DUP_FN, forget, key, 5, ierr)
      call MPI_ATTR_PUT(MPI_COMM_WORLD, key, -40, ierr)
      call MPI_COMM_DUP(MPI_COMM_WORLD, pair, ierr)
      call MPI_ATTR_GET(pair, key, value, flag, ierr)
      if (.not. flag .or. value .ne. -40) stop 4
      call MPI_COMM_FREE(pair, ierr)
      if (pair .ne. MPI_COMM_NULL .or. deleted .ne. -35) stop 5
      call MPI_ATTR_DELETE(MPI_COMM_WORLD, key, ierr)
      call MPI_KEYVAL_FREE(key, ierr)
      call MPI_ATTR_GET(MPI_COMM_WORLD, MPI_TAG_UB, value, flag, ierr)
      if (.not. flag .or. value .lt. 32767) stop 6

      call MPI_ADDRESS(x(1), first, ierr)
      call MPI_ADDRESS(x(3), second, ierr)
      counts = 1
      places(1) = 0
      places(2) = second - first
      types = MPI_DOUBLE_PRECISION
      call MPI_TYPE_STRUCT(2, counts, places, types, pair, ierr)
      call MPI_TYPE_EXTENT(pair, extent, ierr)
      if (extent .ne. 24) stop 7
      call MPI_TYPE_GET_ENVELOPE(pair, first, second, total, value,
     &                           ierr)
      if (value .ne. MPI_COMBINER_STRUCT .and.
     &    value .ne. MPI_COMBINER_STRUCT_INTEGER) stop 10
      call MPI_TYPE_FREE(pair, ierr)

      name = repeat('x', len(name))
      call MPI_GET_PROCESSOR_NAME(name, length, ierr)
      if (length .lt. 1 .or. len_trim(name) .ne. length) stop 8
      if (MPI_WTIME() .lt. start) stop 9
      call MPI_FINALIZE(ierr)
      stop
      end

      subroutine forget(comm, key, value, extra, ierr)
      integer comm, key, value, extra, ierr, deleted
      common /calls/ deleted
      deleted = value + extra
      ierr = 0
      end

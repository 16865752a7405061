C     expect: error ranks=2 code=fortran-argument saying=ierror
      PROGRAM FIXED
      INCLUDE 'mpif.h'
      CALL MPI_INIT(IERR)
      CALL MPI_COMM_RANK(MPI_COMM_WORLD,                                CARD0010
C     A comment may stand between the lines.
     1                   ME,
     2                   IERR)
      N = 1
   10 CALL MPI_BCAST(N, 1, MPI_INTEGER,
     $               0, MPI_COMM_WORLD) ! <- here
      CALL MPI_FINALIZE(IERR)
      END

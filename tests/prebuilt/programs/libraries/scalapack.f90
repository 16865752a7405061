! Solves a dense system on a grid of 2 by 2 ranks.
program solve
  use mpi
  implicit none
  integer, parameter :: n = 4, block = 2
  integer :: context, rows, columns, row, column, info, rank, i, j
  integer :: about_a(9), about_b(9), pivots(n + block)
  double precision :: a(n / 2, n / 2), b(n / 2), mine, total

  call MPI_Init(info)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, info)
  call blacs_get(-1, 0, context)
  call blacs_gridinit(context, 'R', 2, 2)
  call blacs_gridinfo(context, rows, columns, row, column)
  call descinit(about_a, n, n, block, block, 0, 0, context, n / 2, info)
  call descinit(about_b, n, 1, block, block, 0, 0, context, n / 2, info)
  b = 0
  do i = 1, n
    do j = 1, n
      call pdelset(a, i, j, about_a, merge(4d0, 1d0 / (i + 2 * j), i + j == n + 1))
    end do
    call pdelset(b, i, 1, about_b, dble(i))
  end do
  call pdgesv(n, 1, a, 1, 1, about_a, pivots, b, 1, 1, about_b, info)
  mine = sum(b**2)
  call MPI_Reduce(mine, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD, info)
  if (rank == 0) print '(a, f0.6)', 'squared norm ', total
  call blacs_gridexit(context)
  call blacs_exit(1)
  call MPI_Finalize(info)
end program

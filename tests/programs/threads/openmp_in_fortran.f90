! expect: ok ranks=2
program hybrid
  use mpi
  use omp_lib
  implicit none
  integer :: provided, ierr, i, mine, total, locked, seen(0:2)
  integer(omp_nest_lock_kind) :: lock
  character(8) :: text
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, ierr)
  call omp_set_num_threads(3)
  call omp_init_nest_lock(lock)
  mine = 0
  locked = 0
  !$omp parallel private(text)
  write (text, '(i0)') omp_get_num_threads()
  read (text, *) seen(omp_get_thread_num())
  !$omp do schedule(dynamic) reduction(+:mine)
  do i = 1, 100
    mine = mine + i
  end do
  call omp_set_nest_lock(lock)
  if (omp_test_nest_lock(lock) == 2) locked = locked + 1
  call omp_unset_nest_lock(lock)
  call omp_unset_nest_lock(lock)
  !$omp end parallel
  call MPI_Allreduce(mine, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
  if (total /= 10100 .or. locked /= 3 .or. any(seen /= 3)) error stop 1
  call MPI_Finalize(ierr)
end program

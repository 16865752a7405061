use mpi
integer :: error
character(8) :: rank
call get_environment_variable('PMI_RANK', rank)
print '(a)', trim(rank)
call MPI_Init(error)
call MPI_Finalize(error)
end

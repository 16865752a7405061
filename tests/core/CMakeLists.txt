mpisim_unit_tests(core_tests simcore)
set_source_files_properties(naive_files.cpp naive_search.cpp program.cpp random_program.cpp random_farm.cpp PROPERTIES COMPILE_OPTIONS -O2)

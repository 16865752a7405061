# Fails if a supported call is made by no legal C program in tests/programs. Calls are read from compiled code,
# so a comment does not count and a macro hides nothing.
cmake_minimum_required(VERSION 3.25)

file(STRINGS ${CALLS_PAGE} rows REGEX "\\| supported")
string(REGEX MATCHALL "`MPI_[A-Za-z0-9_]+" calls "${rows}")
list(TRANSFORM calls REPLACE "`" "")
if(NOT "MPI_Send_c" IN_LIST calls)
  message(FATAL_ERROR "cannot read the calls in ${CALLS_PAGE}")
endif()
# No program that is ok can make this call. The lesson on it does.
list(REMOVE_ITEM calls MPI_Abort)

file(GLOB_RECURSE programs ${PROGRAMS}/*.c)
foreach(program ${programs})
  file(STRINGS ${program} is_legal LIMIT_COUNT 1 REGEX "expect: ok ")
  if(is_legal)
    execute_process(COMMAND ${CC} -w -S -o - -I ${MPI_INCLUDE} ${program} OUTPUT_VARIABLE assembly
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "\tMPI_[A-Za-z0-9_]+" made "${assembly}")
    list(TRANSFORM made STRIP)
    list(REMOVE_ITEM calls "" ${made})
  endif()
endforeach()
if(calls)
  string(JOIN " " calls ${calls})
  message(FATAL_ERROR "These calls are in no test. Assert what they give in tests/programs/calls: ${calls}")
endif()

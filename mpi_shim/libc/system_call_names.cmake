# Writes the system calls that this machine's headers know, as rows `{number, "name"},`.
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include sys/syscall.h -x c /dev/null
                OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "#define SYS_[a-z0-9_]+" rows "${macros}")
list(SORT rows)
list(TRANSFORM rows REPLACE "#define SYS_(.+)" "{SYS_\\1, \"\\1\"},\n")
list(JOIN rows "" rows)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/names/system_call_names.inc CONTENT "${rows}")
target_include_directories(mpisim_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/names)

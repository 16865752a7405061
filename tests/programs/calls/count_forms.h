/* Lets one source test the plain calls or, with LARGE_COUNTS defined, their large-count forms. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

#ifdef LARGE_COUNTS
#define SIZED(call) call##_c
typedef MPI_Count Count;
typedef MPI_Aint Displacement;
typedef MPI_Count Extent;
#else
#define SIZED(call) call
typedef int Count;
typedef int Displacement;
typedef MPI_Aint Extent;
#endif

/* Asserts that an array of ints starts with these values. */
#define EXPECT_INTS(array, ...) \
  assert(memcmp(array, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__})) == 0)

enum { UNSET = -1 };

/* expect: crash ranks=1 code=heap-misuse only=check */
/* libc writes one byte too many, and nothing notices until the rank ends. */
#include <mpi.h>
#include <time.h>

int main(int argc, char **argv) {
  char *year;
  MPI_Init(&argc, &argv);
  MPI_Alloc_mem(4, MPI_INFO_NULL, &year); /* <- here */
  strftime(year, 5, "%Y", &(struct tm){.tm_year = 125});
  MPI_Finalize();
  return 0;
}

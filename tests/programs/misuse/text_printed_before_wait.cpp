/* expect: error ranks=1 code=buffer-read-early only=check */
/* The C library reads the heap on the program's behalf. */
#include <mpi.h>

#include <cstdio>
#include <vector>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  std::vector<char> text(100);
  MPI_Request request;
  MPI_Irecv(text.data(), 100, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Send("hello", 6, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  std::printf("got %s\n", text.data()); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}

// To tell the kind of a deadlock, the ranks go on behind it. None of that may show.
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

TEST(BufferingTrial, LeavesNoOutputAndNoFiles) {
  const Workspace home;
  home.write("swap.c", R"(#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
static int out[100000], in[100000];
int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Send(out, 100000, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  puts("behind the deadlock");
  if (rank == 0) fclose(fopen("results", "w"));
  if (rank == 1 && argc > 1) system("rm results");
  MPI_Recv(in, 100000, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
)");
  home.write("results", "precious");
  for (const char* command : {"mpisim run -n 2 swap.c remove", "mpisim check -n 2 swap.c"}) {
    const CommandResult result = home.run(command);
    EXPECT_CONTAINS(result.errors, "deadlock[send-needs-buffering]");
    EXPECT_EQ(result.output, "");
    EXPECT_EQ(home.read("results"), "precious");
  }
}

}  // namespace
}  // namespace mpisim::test

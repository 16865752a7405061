#pragma once

#include <string>

namespace mpisim::test {

// A whole C program around `body`, which starts at line 10 and may use `rank` and `size`.
inline std::string programWith(const std::string& body) {
  return "#include <assert.h>\n#include <mpi.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include "
         "<string.h>\n"
         "#include <unistd.h>\nint main(int argc, char **argv) {\n  int rank, size; MPI_Init(&argc, &argv);\n"
         "  MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Comm_size(MPI_COMM_WORLD, &size);\n" +
         body + "\n  MPI_Finalize();\n}\n";
}

// Leaves the last sender's rank in `last` on rank 0, which is a race on three ranks.
constexpr const char* kRace =
    "int last = 0; if (rank != 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);"
    "for (int i = 1; rank == 0 && i < size; i++)"
    "  MPI_Recv(&last, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);\n";

}  // namespace mpisim::test

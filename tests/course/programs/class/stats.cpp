#include <mpi.h>

#include <fstream>
#include <iomanip>
#include <iostream>

int main(int argc, char **argv) {
  MPI::Init(argc, argv);
  const int rank = MPI::COMM_WORLD.Get_rank(), size = MPI::COMM_WORLD.Get_size(), n = std::stoi(argv[1]);
  int sum = 0, part;
  for (int i = 1 + rank; i <= n; i += size) sum += i * i % 100;
  if (rank != 0) MPI::COMM_WORLD.Send(&sum, 1, MPI::INT, 0, 0);
  for (int from = 1; rank == 0 && from < size; from++) {
    MPI::COMM_WORLD.Recv(&part, 1, MPI::INT, from, 0);
    sum += part;
  }
  if (rank == 0) {
    std::cout << "mean = " << std::fixed << std::setprecision(2) << 1.0 * sum / n << "\n";
    std::ofstream("mean.txt") << 1.0 * sum / n << "\n";
  }
  MPI::Finalize();
}

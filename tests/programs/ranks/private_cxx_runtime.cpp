/* expect: ok ranks=3 */
/* Streams, exceptions in flight, thread-locals, destructors and random devices belong to one rank each. */
#include <mpi.h>

#include <cassert>
#include <chrono>
#include <iostream>
#include <random>
#include <stdexcept>
#include <thread>

struct Session {
  Session() { MPI_Init(nullptr, nullptr); }
  ~Session() { MPI_Finalize(); }
} session;

thread_local std::string greeting = "a text that is too long to be stored in place ";

int main() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::ios::sync_with_stdio(false);
  std::cout.precision(10 + rank);
  greeting += std::to_string(rank);
  try {
    try {
      throw std::runtime_error(greeting);
    } catch (...) {
      MPI_Barrier(MPI_COMM_WORLD);
      throw;
    }
  } catch (const std::exception& error) {
    assert(error.what() == greeting && greeting.back() == '0' + rank);
  }
  assert(std::cout.precision() == 10 + rank);

  const auto start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(std::chrono::hours(1));
  assert(std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start).count() == 3600);

  unsigned seeds[3];
  const unsigned seed = std::random_device()();
  MPI_Allgather(&seed, 1, MPI_UNSIGNED, seeds, 1, MPI_UNSIGNED, MPI_COMM_WORLD);
  assert(seeds[0] != seeds[1] && seeds[1] != seeds[2]);
}

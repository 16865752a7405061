// Looks at fresh memory of every kind and size, before and after a choice.
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>

// `check` tries other fills too.
const char kUnset = std::getenv("ANY_FILL") != nullptr ? *static_cast<volatile char*>(std::malloc(1)) : 0x7E;

void expectAll(const void* memory, std::size_t begin, std::size_t end, char byte) {
  const auto* bytes = static_cast<const volatile char*>(memory);
  for (std::size_t at = begin; at < end; at += 1 + (end - begin) / 50) assert(bytes[at] == byte);
  assert(bytes[end - 1] == byte);
}

void lookAtBlocks() {
  for (const std::size_t size : {1, 100, 5000, 40000, 700000, 9000000}) {
    for (int reuse = 0; reuse < 2; ++reuse) {
      void* block = std::malloc(size);
      expectAll(block, 0, size, kUnset);
      std::memset(block, 1, size);
      for (const std::size_t larger : {size + 1, 2 * size + 1}) {
        block = std::realloc(block, larger);
        expectAll(block, 0, size, 1);
        expectAll(block, size, larger, kUnset);
      }
      std::free(block);
      block = std::calloc(size, 1);
      expectAll(block, 0, size, 0);
      std::free(block);
      const char* array = new char[size];
      expectAll(array, 0, size, kUnset);
      delete[] array;
    }
  }
  volatile std::size_t tooMuch = std::size_t{1} << 60;
  assert(!new (std::nothrow) char[tooMuch]);
}

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  constexpr std::size_t kHuge = std::size_t{2} << 30;
  char* huge = rank < 2 ? static_cast<char*>(std::malloc(kHuge)) : nullptr;
  if (rank < 2) lookAtBlocks();

  if (rank == 1 || rank == 2) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int received = 0; rank == 0 && received < 2; ++received) {
    int sender = 0;
    MPI_Recv(&sender, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(huge[kHuge / 4 * sender + 7]++ == kUnset);
  }
  if (huge) {
    expectAll(huge, 0, kHuge, kUnset);
    // The kernel itself writes to memory that the program has not touched.
    assert(read(open(argv[0], O_RDONLY), huge + kHuge / 8 * 7, kHuge / 8) > 0 &&
           huge[kHuge / 8 * 7 + 1] == 'E');
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    long pages = 0;
    assert(std::fscanf(std::fopen("/proc/self/statm", "r"), "%*d %ld", &pages) == 1);
    assert(pages * getpagesize() < kHuge / 4);
  }
  MPI_Finalize();
}

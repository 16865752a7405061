// expect: ok ranks=4
// Neighbouring ranks order their blocks differently, small or large, and no two have the same address.
#include <mpi.h>

#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <set>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (const std::size_t size : {24, 3000, 100000, 5000000}) {
    void* blocks[2] = {std::malloc(size), std::malloc(size)};
    std::uintptr_t mine[3] = {std::less<>()(blocks[0], blocks[1]), std::uintptr_t(blocks[0]), std::uintptr_t(&size)};
    std::uintptr_t all[4][3];
    MPI_Allgather(mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, MPI_COMM_WORLD);
    assert(all[0][0] != all[1][0]);
    for (const int place : {1, 2}) {
      const std::set<std::uint32_t> pages{std::uint32_t(all[0][place]) >> 12, std::uint32_t(all[1][place]) >> 12,
                                          std::uint32_t(all[2][place]) >> 12, std::uint32_t(all[3][place]) >> 12};
      assert(pages.size() == 4);
    }
    std::free(blocks[0]);
    std::free(blocks[1]);
  }
  MPI_Finalize();
}

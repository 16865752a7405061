/* expect: ok ranks=1 */
// Right uses of buffers that a careless reading of the debug information would take for mistakes.
#include <mpi.h>

#include <array>
#include <cassert>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

// Sends the data to the rank itself, and checks that it arrives.
static void pass(const void* data, int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  std::vector<char> copy(count * size + 1);
  MPI_Sendrecv(data, count, type, 0, 0, copy.data(), count, type, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  assert(std::memcmp(copy.data(), data, count * size) == 0);
}

struct Point {
  double x, y, z;
};
struct Particle : Point {
  int id[2];
  unsigned flag : 3;
};
union Either {
  double real[2];
  int whole[4];
};
enum Colour { Red, Green };
struct Counted {
  int length;
  double values[];
};

#ifndef __clang__
static Counted longerThanItsType = {2, {1, 2}};
#endif
static double grid[3][4];
double* shared;

static void declaredVariables(int length, Point byValue) {
  Particle particles[3] = {};
  pass(&particles[1].x, 3, MPI_DOUBLE);
  pass(particles[2].id, 2, MPI_INT);
  pass(&byValue, 3, MPI_DOUBLE);
  Either either = {};
  pass(either.whole, 4, MPI_INT);
  Colour colour = Green;
  pass(&colour, 1, MPI_INT);
  alignas(double) char raw[32] = {};
  pass(raw + 8, 3, MPI_DOUBLE);
  alignas(64) float aligned[4] = {};
  pass(aligned, 4, MPI_FLOAT);
  std::array<long, 2> fixed = {};
  pass(&fixed, 2, MPI_LONG);
  std::complex<double> waves[2] = {};
  pass(waves, 4, MPI_DOUBLE);
  std::string brief = "inside";
  pass(brief.data(), 6, MPI_CHAR);
#ifndef __clang__
  pass(longerThanItsType.values, 2, MPI_DOUBLE);
#endif
  pass(grid[1], 8, MPI_DOUBLE);
  pass(grid[2] + 4, 0, MPI_INT);
  short sized[length];
  std::memset(sized, 0, sizeof sized);
  pass(sized, length, MPI_SHORT);
  {
    int early[64] = {};
    pass(early, 64, MPI_INT);
  }
  {
    double late[128] = {};
    pass(late, 128, MPI_DOUBLE);
  }
}

// A compiler may give the nameless array the place of the named one.
static void exclusiveBranches(bool first) {
  if (first) {
    int named[16] = {};
    pass(named, 16, MPI_INT);
  } else {
    pass(std::array<double, 32>{}.data(), 32, MPI_DOUBLE);
  }
}

static void pointers() {
  double* stale = static_cast<double*>(std::malloc(32));
  std::free(stale);
  std::vector<int> reusing(8);
  MPI_Bcast(reusing.data(), 8, MPI_INT, 0, MPI_COMM_SELF);

  // Row pointers and rows in one block.
  int** rows = static_cast<int**>(std::calloc(1, 2 * sizeof(int*) + 4 * sizeof(int)));
  rows[0] = reinterpret_cast<int*>(rows + 2);
  MPI_Bcast(&rows[0][0], 4, MPI_INT, 0, MPI_COMM_SELF);

  shared = static_cast<double*>(std::calloc(4, sizeof(double)));
  MPI_Bcast((int*)(shared + 2), 4, MPI_INT, 0, MPI_COMM_SELF);
  {
    int* shared = reinterpret_cast<int*>(::shared);
    MPI_Bcast(shared, 8, MPI_INT, 0, MPI_COMM_SELF);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  declaredVariables(3, {});
  declaredVariables(40, {});
  exclusiveBranches(true);
  exclusiveBranches(false);
  pointers();
  return MPI_Finalize();
}

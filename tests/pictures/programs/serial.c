/* Works for as many milliseconds as its argument says, without MPI. */
#include <mpisim.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc < 2) return 1;
  mpisim_compute_for(atof(argv[1]) / 1000);
  return 0;
}

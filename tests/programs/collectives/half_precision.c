/* expect: ok ranks=2 */
/* The bits of 1.5, the greatest number, the least, 2048 and -2; then of 1.5, the greatest, the least, 1 and 0.5. */
#include <assert.h>
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const uint16_t operands[2][5] = {{0x3e00, 0x7bff, 0x0001, 0x6800, 0xc000},
                                        {0x3e00, 0x7bff, 0x0001, 0x3c00, 0x3800}};

static void expect(MPI_Op operation, const uint16_t *expected) {
  void *result = malloc(sizeof operands[0]);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  memcpy(result, operands[rank], sizeof operands[0]);
  MPI_Allreduce(MPI_IN_PLACE, result, 5, MPI_REAL2, operation, MPI_COMM_WORLD);
  assert(memcmp(result, expected, sizeof operands[0]) == 0);
  free(result);
}

int main(void) {
  MPI_Init(NULL, NULL);
  expect(MPI_SUM, (uint16_t[]){0x4200, 0x7c00, 0x0002, 0x6800, 0xbe00});
  expect(MPI_PROD, (uint16_t[]){0x4080, 0x7c00, 0x0000, 0x6800, 0xbc00});
  expect(MPI_MAX, (uint16_t[]){0x3e00, 0x7bff, 0x0001, 0x6800, 0x3800});
  return MPI_Finalize();
}

/* expect: ok ranks=4 */
#include <assert.h>
#include <complex.h>
#include <mpi.h>
#include <stdbool.h>

#include "concatenation.h"

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank;

#define EXPECT(type, datatype, op, own, expected)             \
  do {                                                        \
    type operand = own, result;                               \
    MPI_Allreduce(&operand, &result, 1, datatype, op, world); \
    assert(result == (expected));                             \
  } while (0)

static void predefined(void) {
  EXPECT(int, MPI_INT, MPI_SUM, rank - 2, -2);
  EXPECT(long, MPI_LONG, MPI_PROD, rank + 1000, 1000L * 1001 * 1002 * 1003);
  EXPECT(short, MPI_SHORT, MPI_MIN, 1 - rank, -2);
  EXPECT(unsigned, MPI_UNSIGNED, MPI_MAX, 1u - rank, -1u);
  EXPECT(unsigned char, MPI_UNSIGNED_CHAR, MPI_SUM, 100, 144);
  EXPECT(long double, MPI_LONG_DOUBLE, MPI_SUM, rank / 4.0L, 1.5L);
  EXPECT(double complex, MPI_C_DOUBLE_COMPLEX, MPI_PROD, 1 + I, -4);
  EXPECT(int, MPI_INT, MPI_LAND, rank + 2, 1);
  EXPECT(bool, MPI_C_BOOL, MPI_LOR, rank == 2, true);
  EXPECT(int, MPI_INT, MPI_LXOR, rank, 1);
  EXPECT(int, MPI_INT, MPI_BOR, 256 << rank, 15 * 256);
  EXPECT(int, MPI_INT, MPI_BAND, ~(1 << rank), ~15);
  EXPECT(unsigned char, MPI_BYTE, MPI_BXOR, 3 << rank, 17);
  EXPECT(double, MPI_DOUBLE, MPI_SUM, 0.25 * rank, 1.5);

  struct {
    double value;
    int index;
  } own[2] = {{rank % 2, 10 - rank}, {-rank, rank}}, best[2];
  MPI_Allreduce(own, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, world);
  assert(best[0].value == 1 && best[0].index == 7 && best[1].value == 0 && best[1].index == 0);
  MPI_Reduce(rank == 2 ? MPI_IN_PLACE : own, own, 2, MPI_DOUBLE_INT, MPI_MINLOC, 2, world);
  if (rank == 2) assert(own[0].index == 8 && own[1].value == -3);
}

static void scans_and_scatters(void) {
  int own = rank + 1, result = -1;
  MPI_Exscan(&own, &result, 1, MPI_INT, MPI_SUM, world);
  assert(rank == 0 || result == rank * (rank + 1) / 2);
  MPI_Scan(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_SUM, world);
  assert(own == (rank + 1) * (rank + 2) / 2);

  const int counts[] = {1, 0, 3, 2}, first[] = {0, 1, 1, 4};
  int vector[6];
  for (int i = 0; i < 6; i++) vector[i] = i * rank;
  MPI_Reduce_scatter_block(vector, &result, 1, MPI_INT, MPI_MAX, world);
  assert(result == 3 * rank);
  MPI_Request request;
  MPI_Ireduce_scatter(MPI_IN_PLACE, vector, counts, MPI_INT, MPI_SUM, world, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < counts[rank]; i++) assert(vector[i] == 6 * (first[rank] + i));
}

static void not_commutative(void) {
  MPI_Op op;
  MPI_Datatype type = interval_type();
  int commutes;
  MPI_Op_create(concatenate, 0, &op);
  MPI_Op_commutative(op, &commutes);
  assert(!commutes);

  Interval own = {rank, 77, rank}, result = {0, 55, 0};
  MPI_Scan(&own, &result, 1, type, op, world);
  assert(result.first == 0 && result.last == rank && result.gap == 55);
  Interval next = {rank + 1, 0, 9};
  MPI_Reduce_local(&own, &next, 1, type, op);
  assert(next.first == rank && next.last == 9);

  MPI_Request request;
  MPI_Iallreduce(&own, &result, 1, type, op, world, &request);
  MPI_Op_free(&op);
  MPI_Type_free(&type);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  assert(result.first == 0 && result.last == 3 && op == MPI_OP_NULL);
}

static void errors_are_returned(void) {
  double in[2] = {1, 2}, out[2];
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  assert(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_BAND, world) == MPI_ERR_OP);
  assert(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_MAXLOC, world) == MPI_ERR_OP);
  assert(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_REPLACE, world) == MPI_ERR_OP);
  assert(MPI_Allreduce(in, in, 1, MPI_DOUBLE, MPI_SUM, world) == MPI_ERR_BUFFER);
  assert(MPI_Allreduce(in, MPI_IN_PLACE, 1, MPI_DOUBLE, MPI_SUM, world) == MPI_ERR_BUFFER);
  assert(MPI_Bcast(in, rank == 0 ? 2 : 1, MPI_DOUBLE, 0, world) ==
         (rank == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  predefined();
  scans_and_scatters();
  not_commutative();
  errors_are_returned();
  MPI_Finalize();
  return 0;
}

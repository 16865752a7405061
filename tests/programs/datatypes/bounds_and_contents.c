/* expect: ok ranks=1 */
/* Extents, markers, distributed arrays, decoding and the portable representation. */
#include <assert.h>
#include <mpi.h>
#include <stddef.h>
#include <string.h>

static void expect_bounds(MPI_Datatype *type, MPI_Aint lb, MPI_Aint extent, MPI_Aint true_extent) {
  MPI_Aint low, span;
  MPI_Type_get_extent(*type, &low, &span);
  assert(low == lb && span == extent);
  MPI_Type_get_true_extent(*type, &low, &span);
  assert(span == true_extent);
  MPI_Type_free(type);
}

static void bounds(void) {
  int ones[3] = {1, 1, 1};
  MPI_Datatype type, pair;
  MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR}, &type);
  expect_bounds(&type, 0, 16, 9);
  MPI_Type_vector(3, 1, -2, MPI_INT, &type);
  expect_bounds(&type, -16, 20, 20);
  MPI_Type_contiguous(0, MPI_INT, &type);
  expect_bounds(&type, 0, 0, 0);
  MPI_Type_struct(3, ones, (MPI_Aint[]){-3, 0, 6}, (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &type);
  MPI_Type_contiguous(2, type, &pair);
  expect_bounds(&type, -3, 9, 4);
  expect_bounds(&pair, -3, 18, 13);

  int small;
  MPI_Count large;
  MPI_Type_contiguous_c((MPI_Count)1 << 33, MPI_INT, &type);
  MPI_Type_size(type, &small);
  MPI_Type_size_c(type, &large);
  assert(small == MPI_UNDEFINED && large == (MPI_Count)1 << 35);
  MPI_Type_free(&type);
}

static void distributed_array(void) {
  int grid[5][7], seen[5 * 7] = {0};
  for (int i = 0; i < 5 * 7; i++) grid[i / 7][i % 7] = i;
  for (int rank = 0; rank < 6; rank++) {
    int mine[5 * 7], position = 0;
    MPI_Datatype type;
    MPI_Type_create_darray(6, rank, 2, (int[]){5, 7}, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
                           (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){2, 3}, MPI_ORDER_C, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Pack(grid, 1, type, mine, sizeof mine, &position, MPI_COMM_SELF);
    for (int i = 0; i < position / (int)sizeof(int); i++) {
      assert(mine[i] / 7 / 3 * 3 + mine[i] % 7 / 2 % 3 == rank);
      seen[mine[i]]++;
    }
    MPI_Type_free(&type);
  }
  for (int i = 0; i < 5 * 7; i++) assert(seen[i] == 1);
}

static void contents(void) {
  int counts[3], combiner, integers[3], length;
  MPI_Aint stride;
  MPI_Datatype inner, outer, returned;
  char name[MPI_MAX_OBJECT_NAME];
  MPI_Type_vector(2, 3, 4, MPI_FLOAT, &inner);
  MPI_Type_create_hvector(5, 1, 64, inner, &outer);
  MPI_Type_set_name(inner, "rows");
  MPI_Type_free(&inner);
  MPI_Type_get_envelope(outer, &counts[0], &counts[1], &counts[2], &combiner);
  assert(combiner == MPI_COMBINER_HVECTOR && counts[0] == 2 && counts[1] == 1 && counts[2] == 1);
  MPI_Type_get_contents(outer, 2, 1, 1, integers, &stride, &inner);
  assert(integers[0] == 5 && stride == 64);
  MPI_Type_get_contents(inner, 3, 0, 1, integers, NULL, &returned);
  assert(integers[2] == 4 && returned == MPI_FLOAT);
  MPI_Type_get_name(MPI_DATATYPE_NULL, name, &length);
  assert(strcmp(name, "MPI_DATATYPE_NULL") == 0);
  MPI_Type_get_name(inner, name, &length);
  assert(length == 0);
  MPI_Type_get_name(returned, name, &length);
  assert(strcmp(name, "MPI_FLOAT") == 0);
  MPI_Type_free(&inner);
  MPI_Type_free(&outer);
}

static void portable(void) {
  const long number = -2;
  const long double third = 1.0L / 3;
  long number_back;
  long double third_back;
  unsigned char bytes[20];
  MPI_Aint position = 0;
  MPI_Pack_external("external32", &number, 1, MPI_LONG, bytes, sizeof bytes, &position);
  MPI_Pack_external("external32", &third, 1, MPI_LONG_DOUBLE, bytes, sizeof bytes, &position);
  assert(position == 20 && memcmp(bytes, "\xff\xff\xff\xfe\x3f\xfd\x55\x55", 8) == 0);
  position = 0;
  MPI_Unpack_external("external32", bytes, sizeof bytes, &position, &number_back, 1, MPI_LONG);
  MPI_Unpack_external("external32", bytes, sizeof bytes, &position, &third_back, 1, MPI_LONG_DOUBLE);
  assert(number_back == number && third_back == third);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  bounds();
  distributed_array();
  contents();
  portable();
  MPI_Finalize();
  return 0;
}

/* expect: ok ranks=1 */
/* Each constructor picks the right elements out of 0, 1, 2, ..., and has the right bounds. */
#include "count_forms.h"

enum { ROOM = 32, INT = sizeof(int) };
static MPI_Datatype type;
static int picked[ROOM];

/* Packs one `type`, unpacks it into `picked`, and frees it. Bounds are in ints. */
static void pick(int elements, int lower_bound, int extent) {
  int numbers[ROOM];
  char packed[sizeof numbers];
  Count size, room, end = 0, position = 0;
  Extent actual_bound, actual_extent;
  for (int i = 0; i < ROOM; i++) numbers[i] = i, picked[i] = UNSET;
  MPI_Type_commit(&type);
  SIZED(MPI_Type_size)(type, &size);
  SIZED(MPI_Type_get_extent)(type, &actual_bound, &actual_extent);
  assert(size == elements * INT && actual_bound == lower_bound * INT && actual_extent == extent * INT);
  SIZED(MPI_Pack_size)(1, type, MPI_COMM_SELF, &room);
  SIZED(MPI_Pack)(numbers, 1, type, packed, sizeof packed, &end, MPI_COMM_SELF);
  SIZED(MPI_Unpack)(packed, end, &position, picked, elements, MPI_INT, MPI_COMM_SELF);
  assert(end >= size && end <= room && position == end);
  MPI_Type_free(&type);
}

static void constructors(void) {
  const Count lengths[2] = {2, 1}, places[2] = {5, 1};
  const Extent bytes[2] = {5 * INT, INT};
  SIZED(MPI_Type_contiguous)(3, MPI_INT, &type);
  pick(3, 0, 3);
  EXPECT_INTS(picked, 0, 1, 2);
  SIZED(MPI_Type_vector)(2, 2, 3, MPI_INT, &type);
  pick(4, 0, 5);
  EXPECT_INTS(picked, 0, 1, 3, 4);
  SIZED(MPI_Type_create_hvector)(2, 2, 4 * INT, MPI_INT, &type);
  pick(4, 0, 6);
  EXPECT_INTS(picked, 0, 1, 4, 5);
  SIZED(MPI_Type_indexed)(2, lengths, places, MPI_INT, &type);
  pick(3, 1, 6);
  EXPECT_INTS(picked, 5, 6, 1);
  SIZED(MPI_Type_create_hindexed)(2, lengths, bytes, MPI_INT, &type);
  pick(3, 1, 6);
  EXPECT_INTS(picked, 5, 6, 1);
  SIZED(MPI_Type_create_indexed_block)(2, 2, places, MPI_INT, &type);
  pick(4, 1, 6);
  EXPECT_INTS(picked, 5, 6, 1, 2);
  SIZED(MPI_Type_create_hindexed_block)(2, 2, bytes, MPI_INT, &type);
  pick(4, 1, 6);
  EXPECT_INTS(picked, 5, 6, 1, 2);
  SIZED(MPI_Type_create_struct)(2, lengths, bytes, (MPI_Datatype[]){MPI_INT, MPI_INT}, &type);
  pick(3, 1, 6);
  EXPECT_INTS(picked, 5, 6, 1);
}

static void parts_of_arrays(void) {
  const Count sizes[2] = {3, 4}, part[2] = {2, 2}, starts[2] = {1, 2};
  Extent true_bound, true_extent;
  SIZED(MPI_Type_create_subarray)(2, sizes, part, starts, MPI_ORDER_C, MPI_INT, &type);
  SIZED(MPI_Type_get_true_extent)(type, &true_bound, &true_extent);
  assert(true_bound == 6 * INT && true_extent == 6 * INT);
  pick(4, 0, 12);
  EXPECT_INTS(picked, 6, 7, 10, 11);

  /* The second of 2 x 2 processes has the first two rows, and the odd columns. */
  const int ways[2] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}, blocks[2] = {MPI_DISTRIBUTE_DFLT_DARG, 1};
  SIZED(MPI_Type_create_darray)(4, 1, 2, sizes, ways, blocks, (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &type);
  pick(4, 0, 12);
  EXPECT_INTS(picked, 1, 3, 5, 7);

  SIZED(MPI_Type_create_resized)(MPI_INT, -INT, 3 * INT, &type);
  pick(1, -1, 3);
  EXPECT_INTS(picked, 0);
}

static void contents(void) {
  MPI_Count integers, addresses, large_counts, types, large[3];
  MPI_Datatype inner;
  int combiner, small[3];
  SIZED(MPI_Type_vector)(2, 3, 4, MPI_INT, &type);
  MPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
  assert(combiner == MPI_COMBINER_VECTOR && addresses == 0 && types == 1);
  MPI_Type_get_contents_c(type, integers, 0, large_counts, 1, small, NULL, large, &inner);
  assert(inner == MPI_INT);
#ifdef LARGE_COUNTS
  assert(integers == 0 && large_counts == 3 && large[0] == 2 && large[1] == 3 && large[2] == 4);
#else
  assert(integers == 3 && large_counts == 0);
  EXPECT_INTS(small, 2, 3, 4);
#endif
  MPI_Type_free(&type);
}

static void external32(void) {
  const short numbers[2] = {0x0102, 0x0304};
  short back[2];
  char packed[4];
  Extent size, end = 0, position = 0;
  SIZED(MPI_Pack_external_size)("external32", 2, MPI_SHORT, &size);
  SIZED(MPI_Pack_external)("external32", numbers, 2, MPI_SHORT, packed, sizeof packed, &end);
  assert(size == 4 && end == 4 && memcmp(packed, "\1\2\3\4", 4) == 0);
  SIZED(MPI_Unpack_external)("external32", packed, end, &position, back, 2, MPI_SHORT);
  assert(position == 4 && memcmp(back, numbers, sizeof back) == 0);
}

static int size_of(MPI_Datatype sized) {
  int size;
  MPI_Type_size(sized, &size);
  return size;
}

static void by_precision(void) {
  MPI_Type_create_f90_integer(9, &type);
  assert(size_of(type) == 4);
  MPI_Type_create_f90_integer(10, &type);
  assert(size_of(type) == 8);
  MPI_Type_create_f90_real(6, MPI_UNDEFINED, &type);
  assert(size_of(type) == 4);
  MPI_Type_create_f90_real(6, 38, &type);
  assert(size_of(type) == 8);
  MPI_Type_create_f90_complex(15, 300, &type);
  assert(size_of(type) == 16);
  MPI_Type_match_size(MPI_TYPECLASS_REAL, 2, &type);
  assert(type == MPI_REAL2);
  MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type);
  assert(type == MPI_REAL8);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  constructors();
  parts_of_arrays();
  contents();
  external32();
  by_precision();
  MPI_Finalize();
  return 0;
}

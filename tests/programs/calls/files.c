/* expect: ok ranks=2 */
/* Every way to write a file, each read back in the same way and by position. */
#include "count_forms.h"

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, turn, out[2], in[3];
static MPI_File file;
static MPI_Request request;
static MPI_Status status;

/* In each turn, rank 0 and then rank 1 have two ints of the file. */
static MPI_Offset mine(void) { return 4 * turn + 2 * rank; }

static void rewind_turn(void) {
  MPI_File_sync(file);
  MPI_Barrier(world);
  MPI_File_sync(file);
  MPI_File_seek(file, mine(), MPI_SEEK_SET);
  MPI_File_seek_shared(file, 4 * turn, MPI_SEEK_SET);
  in[0] = in[1] = in[2] = UNSET;
}

static void expect_two_ints(void) {
  int count;
  MPI_Get_count(&status, MPI_INT, &count);
  assert(count == 2);
  memset(&status, 0, sizeof status);
}

#define ROUND_TRIP(write, read)                              \
  do {                                                       \
    turn++;                                                  \
    out[0] = 100 * turn + rank, out[1] = -out[0];            \
    rewind_turn();                                           \
    write;                                                   \
    expect_two_ints();                                       \
    rewind_turn();                                           \
    MPI_File_read_at(file, mine(), in, 2, MPI_INT, &status); \
    EXPECT_INTS(in, out[0], out[1], UNSET);                  \
    expect_two_ints();                                       \
    rewind_turn();                                           \
    read;                                                    \
    EXPECT_INTS(in, out[0], out[1], UNSET);                  \
    expect_two_ints();                                       \
  } while (0)

#define BLOCKING(call, ...) SIZED(MPI_File_##call)(file, __VA_ARGS__, 2, MPI_INT, &status)
#define NONBLOCKING(call, ...) \
  SIZED(MPI_File_##call)(file, __VA_ARGS__, 2, MPI_INT, &request), MPI_Wait(&request, &status)
#define SPLIT(call, buffer, ...) \
  SIZED(MPI_File_##call##_begin)(file, __VA_ARGS__, 2, MPI_INT), MPI_File_##call##_end(file, buffer, &status)
#define IN_RANK_ORDER(access) \
  for (int next = 0; next < 2; next++, MPI_Barrier(world)) \
    if (next == rank) access

static void accesses(void) {
  ROUND_TRIP(BLOCKING(write, out), BLOCKING(read, in));
  ROUND_TRIP(BLOCKING(write_all, out), BLOCKING(read_all, in));
  ROUND_TRIP(BLOCKING(write_at, mine(), out), BLOCKING(read_at, mine(), in));
  ROUND_TRIP(BLOCKING(write_at_all, mine(), out), BLOCKING(read_at_all, mine(), in));
  ROUND_TRIP(BLOCKING(write_ordered, out), BLOCKING(read_ordered, in));
  ROUND_TRIP(IN_RANK_ORDER(BLOCKING(write_shared, out)), IN_RANK_ORDER(BLOCKING(read_shared, in)));
  ROUND_TRIP(NONBLOCKING(iwrite, out), NONBLOCKING(iread, in));
  ROUND_TRIP(NONBLOCKING(iwrite_all, out), NONBLOCKING(iread_all, in));
  ROUND_TRIP(NONBLOCKING(iwrite_at, mine(), out), NONBLOCKING(iread_at, mine(), in));
  ROUND_TRIP(NONBLOCKING(iwrite_at_all, mine(), out), NONBLOCKING(iread_at_all, mine(), in));
  ROUND_TRIP(IN_RANK_ORDER(NONBLOCKING(iwrite_shared, out)), IN_RANK_ORDER(NONBLOCKING(iread_shared, in)));
  ROUND_TRIP(SPLIT(write_all, out, out), SPLIT(read_all, in, in));
  ROUND_TRIP(SPLIT(write_at_all, out, mine(), out), SPLIT(read_at_all, in, mine(), in));
  ROUND_TRIP(SPLIT(write_ordered, out, out), SPLIT(read_ordered, in, in));
}

static void properties(void) {
  char representation[MPI_MAX_DATAREP_STRING];
  int mode, atomic, relation;
  MPI_Offset start, size;
  MPI_Datatype etype, filetype;
  MPI_Group openers, everyone;
  Extent extent;
  MPI_File_get_view(file, &start, &etype, &filetype, representation);
  assert(start == 8 && etype == MPI_INT && filetype == MPI_INT && strcmp(representation, "native") == 0);
  SIZED(MPI_File_get_type_extent)(file, MPI_DOUBLE, &extent);
  MPI_File_get_amode(file, &mode);
  assert(extent == sizeof(double) && mode == (MPI_MODE_CREATE | MPI_MODE_RDWR));

  MPI_File_get_atomicity(file, &atomic);
  assert(!atomic);
  MPI_File_set_atomicity(file, 1);
  MPI_File_get_atomicity(file, &atomic);
  assert(atomic);

  MPI_File_get_group(file, &openers);
  MPI_Comm_group(world, &everyone);
  MPI_Group_compare(openers, everyone, &relation);
  assert(relation == MPI_IDENT);
  MPI_Group_free(&openers);
  MPI_Group_free(&everyone);

  /* Preallocating never shrinks a file. */
  MPI_File_preallocate(file, 16);
  MPI_File_get_size(file, &size);
  assert(size == start + 4 * (turn + 1) * sizeof(int));
  MPI_Barrier(world);
  MPI_File_preallocate(file, 1000);
  MPI_File_get_size(file, &size);
  assert(size == 1000);
}

/* An unknown hint is accepted, but is not among those in use. */
static void hints(void) {
  MPI_Info given, used;
  char value[8];
  int length = sizeof value, found;
  MPI_Info_create(&given);
  MPI_Info_set(given, "no_such_hint", "true");
  MPI_Info_set(given, "cb_buffer_size", "65536");
  assert(MPI_File_set_info(file, given) == MPI_SUCCESS);
  assert(MPI_File_get_info(file, &used) == MPI_SUCCESS && used != given);
  MPI_Info_get_string(used, "no_such_hint", &length, value, &found);
  assert(!found);
  length = sizeof value;
  MPI_Info_get_string(used, "cb_buffer_size", &length, value, &found);
  assert(found && strcmp(value, "65536") == 0);
  MPI_Info_free(&given);
  MPI_Info_free(&used);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  MPI_File_open(world, "turns", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  accesses();
  properties();
  hints();
  MPI_File_close(&file);
  MPI_Barrier(world);
  if (rank == 0) {
    int kind;
    assert(MPI_File_delete("turns", MPI_INFO_NULL) == MPI_SUCCESS);
    MPI_Error_class(MPI_File_delete("turns", MPI_INFO_NULL), &kind);
    assert(kind == MPI_ERR_NO_SUCH_FILE);
  }
  MPI_Finalize();
  return 0;
}

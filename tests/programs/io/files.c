/* expect: ok ranks=3 */
/* Views, the three kinds of position, every way to complete, external32, and errors as return codes. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

enum { RANKS = 3 };
static int rank;
static MPI_File file;

static void settle(void) {
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
}

static int count_of(const MPI_Status *status) {
  int count;
  MPI_Get_count(status, MPI_INT, &count);
  return count;
}

static void interleaved_view(void) {
  int mine[4] = {rank, rank + 3, rank + 6, rank + 9}, all[16] = {0};
  MPI_Datatype tile;
  MPI_Offset offset;
  MPI_Request request;
  MPI_Status status;
  MPI_Type_create_resized(MPI_INT, 0, RANKS * sizeof(int), &tile);
  MPI_Type_commit(&tile);
  MPI_File_set_view(file, rank * sizeof(int), MPI_INT, tile, "native", MPI_INFO_NULL);
  MPI_Type_free(&tile);
  MPI_File_write_all(file, mine, 2, MPI_INT, &status);
  assert(count_of(&status) == 2);
  MPI_File_iwrite_all(file, mine + 2, 2, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  settle();
  MPI_File_get_byte_offset(file, 2, &offset);
  assert(offset == (6 + rank) * (MPI_Offset)sizeof(int));
  MPI_File_seek(file, -1, MPI_SEEK_END);
  MPI_File_get_position(file, &offset);
  assert(offset == 3);

  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_read_at_all_begin(file, 0, all, 16, MPI_INT);
  MPI_File_read_at_all_end(file, all, &status);
  assert(count_of(&status) == 12);
  for (int i = 0; i < 12; i++) assert(all[i] == i);
}

static void shared_pointer(void) {
  int bit = 1 << rank, all[2 * RANKS];
  MPI_Offset offset;
  MPI_File_set_size(file, 0);
  MPI_File_write_shared(file, &bit, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  settle();
  MPI_File_read_at(file, 0, all, 2 * RANKS, MPI_INT, MPI_STATUS_IGNORE);
  assert(all[0] + all[1] + all[2] == 7 && all[3] == 0 && all[4] == 1 && all[5] == 2);
  MPI_File_seek_shared(file, -RANKS, MPI_SEEK_CUR);
  MPI_File_read_ordered(file, &bit, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_get_position_shared(file, &offset);
  assert(bit == rank && offset == 2 * RANKS);
}

static void external32(void) {
  long value = 0x01020300 + rank, back = 0;
  unsigned char bytes[4], expected[4] = {1, 2, 3, (unsigned char)rank};
  MPI_Aint extent;
  MPI_File_set_view(file, 0, MPI_LONG, MPI_LONG, "external32", MPI_INFO_NULL);
  MPI_File_get_type_extent(file, MPI_LONG, &extent);
  MPI_File_write_at(file, rank, &value, 1, MPI_LONG, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, rank, &back, 1, MPI_LONG, MPI_STATUS_IGNORE);
  MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
  MPI_File_read_at(file, 4 * rank, bytes, 4, MPI_BYTE, MPI_STATUS_IGNORE);
  assert(extent == 4 && back == value && memcmp(bytes, expected, 4) == 0);
}

int main(int argc, char **argv) {
  const char *name = "files test.bin";
  MPI_File other;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                &file);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  interleaved_view();
  shared_pointer();
  external32();

  assert(MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY, MPI_INFO_NULL,
                       &other) == MPI_ERR_FILE_EXISTS);
  assert(MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_RDONLY, MPI_INFO_NULL, &other) == MPI_SUCCESS);
  assert(MPI_File_write(other, &rank, 1, MPI_INT, MPI_STATUS_IGNORE) == MPI_ERR_READ_ONLY);
  MPI_File_close(&other);
  MPI_File_close(&file);
  assert(MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_RDONLY, MPI_INFO_NULL, &file) == MPI_ERR_NO_SUCH_FILE);
  MPI_Finalize();
  return 0;
}

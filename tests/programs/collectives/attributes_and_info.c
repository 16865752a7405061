/* expect: ok ranks=1 */
#include <assert.h>
#include <mpi.h>
#include <string.h>

static char deleted[16];
static int refusing;

static int copy_next(MPI_Comm comm, int keyval, void* extra, void* value, void* copy, int* flag) {
  (void)comm, (void)keyval, (void)extra;
  *(char**)copy = (char*)value + 1;
  *flag = 1;
  return refusing ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int note_deletion(MPI_Comm comm, int keyval, void* value, void* log) {
  (void)comm, (void)keyval;
  if (refusing) return MPI_ERR_OTHER;
  strncat(log, value, 1);
  return MPI_SUCCESS;
}

static void communicator_attributes(void) {
  MPI_Comm comm, copy;
  int next, same, none, flag, *bound;
  char* value;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &flag);
  assert(flag && *bound >= 32767);

  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_create_keyval(copy_next, note_deletion, &next, deleted);
  MPI_Keyval_create(MPI_DUP_FN, note_deletion, &same, deleted);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &none, NULL);
  MPI_Comm_set_attr(comm, next, "x");
  MPI_Comm_set_attr(comm, next, "ab");
  MPI_Attr_put(comm, same, "s");
  MPI_Comm_set_attr(comm, none, "n");
  assert(strcmp(deleted, "x") == 0);
  assert(MPI_Comm_set_attr(comm, MPI_TAG_UB, "") == MPI_ERR_KEYVAL);

  refusing = 1;
  assert(MPI_Comm_dup(comm, &copy) == MPI_ERR_OTHER && copy == MPI_COMM_NULL);
  assert(MPI_Comm_free(&comm) == MPI_ERR_OTHER && comm != MPI_COMM_NULL);
  refusing = 0;

  MPI_Comm_dup(comm, &copy);
  MPI_Comm_get_attr(copy, next, &value, &flag);
  assert(flag && *value == 'b');
  MPI_Comm_get_attr(copy, none, &value, &flag);
  assert(!flag);
  MPI_Comm_free_keyval(&next);
  MPI_Keyval_free(&same);
  MPI_Comm_free_keyval(&none);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&comm);
  assert(strcmp(deleted, "xsbsa") == 0 && next == MPI_KEYVAL_INVALID);
}

static void datatype_attributes(void) {
  MPI_Datatype copy;
  int keyval, flag;
  void* value;
  MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &keyval, NULL);
  MPI_Type_set_attr(MPI_INT, keyval, &flag);
  MPI_Type_dup(MPI_INT, &copy);
  MPI_Type_delete_attr(MPI_INT, keyval);
  MPI_Type_get_attr(copy, keyval, &value, &flag);
  assert(flag && value == &flag);
  MPI_Type_free(&copy);

  /* A new type that gets the same handle has no attributes. */
  MPI_Type_dup(MPI_INT, &copy);
  MPI_Type_get_attr(copy, keyval, &value, &flag);
  assert(!flag);
  MPI_Type_free(&copy);
  MPI_Type_free_keyval(&keyval);
}

static void info_before_init(MPI_Info* copy) {
  MPI_Info info;
  char text[MPI_MAX_INFO_KEY];
  int count, flag, length = 3;
  MPI_Info_create(&info);
  MPI_Info_set(info, "gone", "1");
  MPI_Info_set(info, "colour", "red");
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Info_set(info, "colour", "green");
  MPI_Info_delete(info, "gone");
  MPI_Info_dup(info, copy);
  MPI_Info_free(&info);
  MPI_Info_get_nkeys(*copy, &count);
  MPI_Info_get_nthkey(*copy, 0, text);
  assert(count == 2 && strcmp(text, "colour") == 0);
  MPI_Info_get_string(*copy, "colour", &length, text, &flag);
  assert(flag && length == 6 && strcmp(text, "gr") == 0);
}

static void hints(MPI_Info given) {
  MPI_Comm comm;
  MPI_Info used;
  char text[8];
  int flag;
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, given, &comm);
  MPI_Comm_get_info(comm, &used);
  MPI_Info_get(used, "mpi_assert_no_any_tag", 7, text, &flag);
  assert(flag && strcmp(text, "true") == 0);
  MPI_Info_get(used, "colour", 7, text, &flag);
  assert(!flag);
  MPI_Info_free(&used);
  MPI_Comm_free(&comm);
}

int main(int argc, char** argv) {
  MPI_Info info;
  info_before_init(&info);
  MPI_Init(&argc, &argv);
  hints(info);
  MPI_Info_free(&info);
  communicator_attributes();
  datatype_attributes();
  MPI_Finalize();
  return 0;
}

/* expect: ok ranks=1 */
/* What the library says of itself, and error codes that a program adds and removes. */
#include "count_forms.h"

static void versions(void) {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int major, minor, length;
  MPI_Get_version(&major, &minor);
  assert(major == MPI_VERSION && minor == MPI_SUBVERSION);
  MPI_Abi_get_version(&major, &minor);
  assert(major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
  MPI_Get_library_version(text, &length);
  assert(strstr(text, "mpisim") != NULL && length == (int)strlen(text));
}

static void own_errors(void) {
  char text[MPI_MAX_ERROR_STRING];
  int kind, code, length, found;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Add_error_class(&kind);
  MPI_Add_error_code(kind, &code);
  MPI_Add_error_string(code, "out of tea");
  /* They must go in the opposite order. */
  assert(MPI_Remove_error_class(kind) != MPI_SUCCESS && MPI_Remove_error_code(code) != MPI_SUCCESS);
  assert(MPI_Remove_error_string(code) == MPI_SUCCESS);
  MPI_Error_string(code, text, &length);
  assert(length == 0 && text[0] == '\0');
  assert(MPI_Remove_error_code(code) == MPI_SUCCESS && MPI_Error_class(code, &found) != MPI_SUCCESS);
  assert(MPI_Remove_error_class(kind) == MPI_SUCCESS && MPI_Add_error_code(kind, &code) != MPI_SUCCESS);
}

static void launch(int argc, char** argv) {
  char ranks[8];
  int length = sizeof ranks, found;
  MPI_Info info;
  MPI_Info_create_env(argc, argv, &info);
  MPI_Info_get_string(info, "maxprocs", &length, ranks, &found);
  assert(found && strcmp(ranks, "1") == 0);
  MPI_Info_free(&info);
}

int main(int argc, char** argv) {
  int provided, level, is_main, keys;
  MPI_Comm parent;
  MPI_Info hardware;
  MPI_Datatype pair;
  versions();
  launch(argc, argv);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Query_thread(&level);
  MPI_Is_thread_main(&is_main);
  assert(provided == MPI_THREAD_FUNNELED && level == provided && is_main);
  MPI_Comm_get_parent(&parent);
  assert(parent == MPI_COMM_NULL);
  assert(MPI_Wtick() > 0 && MPI_Wtick() <= 1e-6);
  assert(MPI_Pcontrol(1, "any", 2) == MPI_SUCCESS);

  MPI_Get_hw_resource_info(&hardware);
  assert(MPI_Info_get_nkeys(hardware, &keys) == MPI_SUCCESS);
  MPI_Info_free(&hardware);
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair);
  assert(pair == MPI_DOUBLE_INT);
  MPI_Type_get_value_index(MPI_INT, MPI_DOUBLE, &pair);
  assert(pair == MPI_DATATYPE_NULL);
  own_errors();
  MPI_Finalize();
  return 0;
}

/* expect: ok ranks=1 */
/* Each stale copy is rejected, while a copy of a live handle works. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int value, flag;
  MPI_Datatype type, old_type;
  for (int count = 1; count <= 2; count++) {
    MPI_Type_contiguous(count, MPI_INT, &type);
    if (count == 1) old_type = type;
    assert(MPI_Type_size(old_type, &value) == (count == 1 ? MPI_SUCCESS : MPI_ERR_TYPE));
    MPI_Type_free(&type);
  }

  MPI_Group group, old_group;
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  old_group = group;
  MPI_Group_free(&group);
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  assert(MPI_Group_size(old_group, &value) == MPI_ERR_GROUP);
  assert(MPI_Group_size(MPI_Group_f2c(MPI_Group_c2f(group)), &value) == MPI_SUCCESS);
  MPI_Group_free(&group);

  MPI_Info info, old_info;
  MPI_Info_create(&info);
  old_info = info;
  MPI_Info_free(&info);
  MPI_Info_create(&info);
  assert(MPI_Info_get_nkeys(old_info, &value) == MPI_ERR_INFO);
  MPI_Info_free(&info);

  int keyval, old_keyval;
  void *attribute;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
  old_keyval = keyval;
  MPI_Comm_free_keyval(&keyval);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
  assert(MPI_Comm_get_attr(MPI_COMM_WORLD, old_keyval, &attribute, &flag) == MPI_ERR_KEYVAL);
  MPI_Comm_free_keyval(&keyval);

  static MPI_Datatype many[5000];
  for (int i = 0; i < 5000; i++) MPI_Type_contiguous(i, MPI_CHAR, &many[i]);
  for (int i = 0; i < 5000; i++) {
    assert(MPI_Type_size(many[i], &value) == MPI_SUCCESS && value == i);
    MPI_Type_free(&many[i]);
  }
  MPI_Finalize();
  return 0;
}

/* expect: ok ranks=1 */
/* Handles and statuses survive the way to Fortran and back. */
#include "count_forms.h"

static const MPI_Comm self = MPI_COMM_SELF;

#define EXPECT_CONVERTS(kind, handle, null)                      \
  assert(MPI_##kind##_f2c(MPI_##kind##_c2f(handle)) == handle);  \
  assert(MPI_##kind##_f2c(MPI_##kind##_c2f(null)) == null);      \
  assert(MPI_##kind##_toint(handle) == MPI_##kind##_c2f(handle)); \
  assert(MPI_##kind##_fromint(MPI_##kind##_toint(handle)) == handle)

static void statuses(const MPI_Status* original) {
  MPI_Fint array[MPI_F_STATUS_SIZE], second_array[MPI_F_STATUS_SIZE];
  MPI_F08_status f08, second_f08;
  MPI_Status middle, last;
  int count;
  MPI_Status_c2f(original, array);
  assert(array[MPI_F_SOURCE] == 0 && array[MPI_F_TAG] == 9);
  MPI_Status_f2f08(array, &f08);
  assert(f08.MPI_TAG == 9);
  MPI_Status_f082c(&f08, &middle);
  MPI_Status_c2f08(&middle, &second_f08);
  MPI_Status_f082f(&second_f08, second_array);
  MPI_Status_f2c(second_array, &last);
  MPI_Get_count(&last, MPI_INT, &count);
  assert(last.MPI_SOURCE == 0 && last.MPI_TAG == 9 && count == 2);
}

static void message_in_flight(void) {
  int out[2] = {1, 2}, in[2];
  MPI_Request request;
  MPI_Message message;
  MPI_Status status;
  MPI_Isend(out, 2, MPI_INT, 0, 9, self, &request);
  MPI_Mprobe(0, 9, self, &message, MPI_STATUS_IGNORE);
  EXPECT_CONVERTS(Request, request, MPI_REQUEST_NULL);
  EXPECT_CONVERTS(Message, message, MPI_MESSAGE_NULL);
  MPI_Mrecv(in, 2, MPI_INT, &message, &status);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  statuses(&status);
}

int main(int argc, char** argv) {
  MPI_Comm comm;
  MPI_Datatype type;
  MPI_Group group;
  MPI_Info info;
  MPI_Win window;
  MPI_File file;
  MPI_Init(&argc, &argv);
  MPI_Comm_dup(self, &comm);
  MPI_Type_contiguous(2, MPI_INT, &type);
  MPI_Comm_group(self, &group);
  MPI_Info_create(&info);
  MPI_Win_create_dynamic(info, self, &window);
  MPI_File_open(self, "empty", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, info, &file);
  EXPECT_CONVERTS(Comm, comm, MPI_COMM_NULL);
  EXPECT_CONVERTS(Type, type, MPI_DATATYPE_NULL);
  EXPECT_CONVERTS(Group, group, MPI_GROUP_NULL);
  EXPECT_CONVERTS(Info, info, MPI_INFO_NULL);
  EXPECT_CONVERTS(Win, window, MPI_WIN_NULL);
  EXPECT_CONVERTS(File, file, MPI_FILE_NULL);
  EXPECT_CONVERTS(Op, MPI_SUM, MPI_OP_NULL);
  EXPECT_CONVERTS(Errhandler, MPI_ERRORS_RETURN, MPI_ERRHANDLER_NULL);
  message_in_flight();
  MPI_File_close(&file);
  MPI_Win_free(&window);
  MPI_Info_free(&info);
  MPI_Group_free(&group);
  MPI_Type_free(&type);
  MPI_Comm_free(&comm);
  MPI_Finalize();
  return 0;
}

/* expect: ok ranks=1 */
/* Calls that MPI has deprecated or removed mean what their successors do. */
#include "count_forms.h"

static const MPI_Comm self = MPI_COMM_SELF;
static int deletions, handled;

static void expect_bounds(MPI_Datatype type, int size, int lower, int upper) {
  MPI_Aint lb, ub, extent;
  MPI_Count wide_size, wide_lb, wide_extent, true_lb, true_extent;
  MPI_Type_lb(type, &lb);
  MPI_Type_ub(type, &ub);
  MPI_Type_extent(type, &extent);
  MPI_Type_size_x(type, &wide_size);
  MPI_Type_get_extent_x(type, &wide_lb, &wide_extent);
  MPI_Type_get_true_extent_x(type, &true_lb, &true_extent);
  assert(lb == lower && ub == upper && extent == upper - lower && wide_size == size);
  assert(wide_lb == lb && wide_extent == extent && true_lb == lb && true_extent == extent);
  MPI_Type_free(&type);
}

static void datatypes(void) {
  int lengths[2] = {2, 1};
  MPI_Aint places[2] = {20, 4}, first, second;
  MPI_Datatype type;
  MPI_Status status;
  MPI_Count elements;
  MPI_Type_hvector(3, 1, 12, MPI_INT, &type);
  expect_bounds(type, 12, 0, 28);
  MPI_Type_hindexed(2, lengths, places, MPI_INT, &type);
  expect_bounds(type, 12, 4, 28);
  MPI_Type_struct(2, lengths, places, (MPI_Datatype[]){MPI_INT, MPI_SHORT}, &type);
  expect_bounds(type, 10, 4, 28);
  MPI_Address(&lengths[0], &first);
  MPI_Address(&lengths[1], &second);
  assert(MPI_Aint_add(first, sizeof(int)) == second && MPI_Aint_diff(second, first) == sizeof(int));
  MPI_Status_set_elements_x(&status, MPI_INT, 5000000000);
  MPI_Get_elements_x(&status, MPI_INT, &elements);
  assert(elements == 5000000000);
}

static int count_deletion(MPI_Comm comm, int key, void* value, void* state) {
  assert(comm == self && value == &deletions);
  deletions++;
  return MPI_SUCCESS;
}

static void attributes(void) {
  int key, found, *value;
  MPI_Keyval_create(MPI_NULL_COPY_FN, count_deletion, &key, NULL);
  MPI_Attr_put(self, key, &deletions);
  MPI_Attr_get(self, key, &value, &found);
  assert(found && value == &deletions && deletions == 0);
  MPI_Attr_delete(self, key);
  MPI_Attr_get(self, key, &value, &found);
  assert(!found && deletions == 1);
  MPI_Keyval_free(&key);
  assert(key == MPI_KEYVAL_INVALID);
}

static void note_error(MPI_Comm* comm, int* code, ...) { handled = *code; }

static void error_handlers(void) {
  MPI_Errhandler made, found;
  MPI_Errhandler_create(note_error, &made);
  MPI_Errhandler_set(self, made);
  MPI_Errhandler_get(self, &found);
  MPI_Comm_call_errhandler(self, MPI_ERR_OTHER);
  assert(found == made && handled == MPI_ERR_OTHER);
  MPI_Errhandler_free(&found);
  MPI_Errhandler_free(&made);
}

static void info(void) {
  MPI_Info info;
  int length, found;
  MPI_Info_create(&info);
  MPI_Info_set(info, "colour", "green");
  MPI_Info_get_valuelen(info, "colour", &length, &found);
  assert(found && length == 5);
  MPI_Info_get_valuelen(info, "shape", &length, &found);
  assert(!found);
  MPI_Info_free(&info);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  datatypes();
  attributes();
  error_handlers();
  info();
  MPI_Finalize();
  return 0;
}

/* expect: ok ranks=5 */
/* Groups, the ways to make a communicator, and collectives between two groups. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

static const MPI_Comm world = MPI_COMM_WORLD;
static MPI_Group everyone;
static int rank;

/* Takes the members as digits, and frees the group. */
static void expect_group(MPI_Group group, const char* members) {
  int size;
  MPI_Group_size(group, &size);
  assert(size == (int)strlen(members));
  for (int i = 0, member; i < size; i++) {
    MPI_Group_translate_ranks(group, 1, &i, everyone, &member);
    assert(member == members[i] - '0');
  }
  MPI_Group_free(&group);
}

static void expect_and_free(MPI_Comm comm, const char* members) {
  const char* own = strchr(members, '0' + rank);
  assert((comm == MPI_COMM_NULL) == (own == NULL));
  if (own == NULL) return;
  MPI_Group group;
  int new_rank, size;
  MPI_Comm_rank(comm, &new_rank);
  assert(new_rank == own - members);
  MPI_Comm_size(comm, &size);
  MPI_Comm_group(comm, &group);
  expect_group(group, members);
  MPI_Barrier(comm);
  MPI_Comm_free(&comm);
}

static void groups(void) {
  MPI_Group some, even, made;
  MPI_Comm comm;
  int result;
  MPI_Group_incl(everyone, 3, (int[]){3, 0, 4}, &some);
  MPI_Group_range_incl(everyone, 1, (int[][3]){{4, 0, -2}}, &even);
  MPI_Group_union(some, even, &made), expect_group(made, "3042");
  MPI_Group_intersection(even, some, &made), expect_group(made, "40");
  MPI_Group_difference(some, even, &made), expect_group(made, "3");
  MPI_Group_excl(some, 1, (int[]){1}, &made), expect_group(made, "34");
  MPI_Group_range_excl(everyone, 2, (int[][3]){{0, 1, 1}, {4, 4, 9}}, &made), expect_group(made, "23");
  MPI_Group_excl(some, 1, (int[]){0}, &made), expect_group(made, "04");
  MPI_Group_range_excl(everyone, 1, (int[][3]){{3, 4, 1}}, &made), expect_group(made, "012");
  MPI_Group_difference(some, some, &made);
  assert(made == MPI_GROUP_EMPTY);
  MPI_Group_incl(everyone, 3, (int[]){0, 2, 4}, &made);
  MPI_Group_compare(made, even, &result);
  assert(result == MPI_SIMILAR);
  MPI_Group_free(&made);
  MPI_Group_rank(some, &result);
  assert(result == ((int[]){1, MPI_UNDEFINED, MPI_UNDEFINED, 0, 2})[rank]);

  MPI_Comm_create(world, some, &comm), expect_and_free(comm, "304");
  for (int i = 0; i < 2 && rank % 2 == 0; i++)
    MPI_Comm_create_group(world, even, 0, &comm), expect_and_free(comm, "420");
  MPI_Group_difference(everyone, even, &made);
  MPI_Comm_create_from_group(some, "some", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm),
      expect_and_free(comm, "304");
  MPI_Comm inter;
  MPI_Intercomm_create_from_groups(rank % 2 ? made : even, 1, rank % 2 ? even : made, 1, "bridge",
                                   MPI_INFO_NULL, MPI_ERRORS_RETURN, &inter);
  MPI_Intercomm_merge(inter, rank % 2, &comm), expect_and_free(comm, "42013");
  MPI_Comm_free(&inter);
  MPI_Comm_create(world, rank % 2 ? made : even, &comm), expect_and_free(comm, rank % 2 ? "13" : "420");
  MPI_Group_free(&made);
  MPI_Group_free(&even);
  MPI_Group_free(&some);
}

static void splits_and_copies(void) {
  MPI_Comm comm, copy;
  MPI_Request request;
  int result;
  MPI_Comm_split(world, rank == 2 ? MPI_UNDEFINED : 7, -(rank / 2), &comm), expect_and_free(comm, "4301");
  MPI_Comm_split_type(MPI_COMM_SELF, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
  MPI_Comm_compare(comm, MPI_COMM_SELF, &result);
  assert(result == MPI_CONGRUENT);
  MPI_Comm_free(&comm);

  /* Each copy has its own traffic. */
  MPI_Comm_idup(world, &comm, &request);
  MPI_Comm_dup(world, &copy);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  int one = 1, two = 2;
  MPI_Isend(&one, 1, MPI_INT, rank, 0, comm, &request);
  MPI_Sendrecv(&two, 1, MPI_INT, rank, 0, &result, 1, MPI_INT, rank, 0, copy, MPI_STATUS_IGNORE);
  assert(result == 2);
  MPI_Recv(&result, 1, MPI_INT, rank, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  char name[MPI_MAX_OBJECT_NAME];
  MPI_Comm_set_name(copy, "solver");
  MPI_Comm_get_name(copy, name, &result);
  assert(result == 6 && strcmp(name, "solver") == 0);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&comm);
}

static void two_groups(void) {
  const int odd = rank % 2;
  MPI_Comm half, inter, comm;
  int remote_size, value = rank, values[3];
  MPI_Comm_split(world, odd, 0, &half);
  MPI_Intercomm_create(half, 0, world, !odd, 9, &inter);
  MPI_Comm_remote_size(inter, &remote_size);
  assert(remote_size == 2 + odd);

  const int root = !odd ? 1 : rank == 3 ? MPI_ROOT : MPI_PROC_NULL;
  MPI_Bcast(&value, 1, MPI_INT, root, inter);
  assert(value == (odd ? rank : 3));
  MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_SUM, root, inter);
  if (rank == 3) assert(value == 6);
  MPI_Scatter((int[]){5, 6, 7}, 1, MPI_INT, &value, 1, MPI_INT, root, inter);
  if (!odd) assert(value == 5 + rank / 2);
  MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, inter);
  assert(value == (odd ? 6 : 4));
  MPI_Allgather(&rank, 1, MPI_INT, values, 1, MPI_INT, inter);
  for (int i = 0; i < remote_size; i++) assert(values[i] == 2 * i + !odd);

  MPI_Intercomm_merge(inter, !odd, &comm), expect_and_free(comm, "13024");
  MPI_Comm_split(inter, rank == 4, -rank, &comm);
  assert((comm == MPI_COMM_NULL) == (rank == 4));
  if (rank != 4) {
    MPI_Group remote;
    MPI_Comm_remote_group(comm, &remote), expect_group(remote, odd ? "20" : "31");
    MPI_Alltoall((int[]){10 * rank, 10 * rank + 1}, 1, MPI_INT, values, 1, MPI_INT, comm);
    assert(values[0] == (odd ? 20 : 30) + (rank < 2));
    MPI_Comm_free(&comm);
  }
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_group(world, &everyone);
  groups();
  splits_and_copies();
  two_groups();
  MPI_Group_free(&everyone);
  MPI_Finalize();
  return 0;
}

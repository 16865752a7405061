/* Uses buffers while MPI has them. A line is named exactly if it is marked. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kSide = 64, kCount = kSide * kSide };
struct particle {
  double position, force;
};
struct record {
  int values[300];
};

static volatile int one = 1;
static volatile double sink;
static double global[kCount];
static _Thread_local int own[8];
static MPI_Request request;

#define CASE __attribute__((noinline)) static void

static void receive(void *buffer, int count, MPI_Datatype type) {
  MPI_Irecv(buffer, count, type, 0, 0, MPI_COMM_SELF, &request);
}
static void received(void) {
  MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}
static void send(void *buffer, int bytes) { MPI_Isend(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request); }
static void sent(void) {
  static char room[sizeof global];
  MPI_Recv(room, sizeof room, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}
static MPI_Datatype every(int stride, int count) {
  MPI_Datatype type;
  MPI_Type_vector(count, 1, stride, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}
static int ascending(const void *a, const void *b) { return (a > b) - (a < b); }

CASE variables(void) {
  int before = 1, local = 0, after = 2;
  receive(&local, 1, MPI_INT);
  sink = before + after;
  sink = local; /* <- reads */
  received();
  sink = local;
  receive(global + 1, kCount - 2, MPI_DOUBLE);
  sink = global[0] + global[kCount - 1];
  global[kCount / 2] = 1; /* <- writes */
  received();
  receive(own + 1, 1, MPI_INT);
  own[one + 1] = 1;
  own[one] = 1; /* <- writes */
  received();
}

CASE sends(double *data) {
  send(data, 800);
  for (int i = 0; i < 100; i++) sink = data[i];
  data[100] = 1;
  *(volatile double *)&data[50] = data[50]; /* <- writes */
  sent();
  send((char *)data + 7, 1);
  data[1] = 1;
  data[0] = 1; /* <- writes */
  sent();
}

CASE columns(double *restrict grid, double *restrict next) {
  MPI_Datatype column = every(kSide, kSide);
  receive(grid + kSide - 1, 1, column);
  for (int i = 0; i < kSide; i++) {
    for (int j = 1; j < kSide - 2; j++) next[i * kSide + j] = grid[i * kSide + j - 1] + grid[i * kSide + j + 1];
  }
  received();
  receive(grid + kSide - 1, 1, column);
  for (int j = 0; j < kSide; j++) next[j] = 2 * grid[7 * kSide + j]; /* <- reads */
  received();
  MPI_Type_free(&column);
}

CASE members(struct particle *restrict all, double *restrict next) {
  MPI_Datatype forces = every(2, 256);
  receive(&all->force, 1, forces);
  for (int i = 0; i < 256; i++) next[i] = 3 * all[i].position;
  for (int i = 0; i < 256; i++) all[i].position += next[i];
  received();
  MPI_Type_free(&forces);
}

CASE conditions(double *next) {
  static int value, wanted[256], values[256];
  const int arrived = one - 1;
  receive(&value, 1, MPI_INT);
  sink = arrived ? value : 7;
  received();
  wanted[0] = one;
  receive(values + 128, 128, MPI_INT);
  int sum = 0;
  for (int i = 0; i < 256; i++) sum += wanted[i] ? values[i] : 0;
  next[0] = sum;
  received();
}

CASE copies(struct record *records, char *text) {
  const size_t size = 1000 * one;
  receive(&records[1].values[150], 1, MPI_INT);
  records[2] = records[0];
  records[0] = records[1]; /* <- reads */
  records[1] = (struct record){{0}}; /* <- writes */
  received();
  receive(text + 1000, 1, MPI_CHAR);
  memmove(text, text + 1001, size);
  memcpy(text + 2000, text + 1, size); /* <- reads */
  memset(text + 1, 0, size); /* <- writes */
  received();
  send(text + 500, 1);
  qsort(text, size / 4, 4, ascending); /* <- writes */
  sent();
}

CASE strings(char *text, FILE *file) {
  char line[100];
  strcpy(text, "some words");
  receive(text + 11, 20, MPI_CHAR);
  sink = strlen(text) + snprintf(text, 1000 * one, "%d", one) + fread(text, 1, 1000 * one, file);
  received();
  strcpy(text, "some words");
  receive(text + 5, 1, MPI_CHAR);
  fprintf(file, "%.5s %p %f %.*s", text, (void *)(text + 5), 1.0, 3, text);
  sink = strcmp(text, "sort");
  fprintf(file, "%d %f %d %d %d %d %s", 1, 1.0, 2, 3, 4, 5, text); /* <- reads */
  snprintf(text, 1000 * one, "%8d", one); /* <- writes */
  received();
  receive(text + 5, 1, MPI_CHAR);
  sink = fwrite(text, 2, 3 * one, file); /* <- reads */
  rewind(file);
  sink = fread(text, 2, 3 * one, file); /* <- writes */
  received();
  snprintf(line, sizeof line, "%7d", one);
  receive(text + 7, 1, MPI_CHAR);
  strcpy(text, line); /* <- writes */
  received();
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  void *first = calloc(kCount, sizeof(double)), *second = calloc(kCount, sizeof(double));
  variables();
  sends(first);
  columns(first, second);
  members(first, second);
  conditions(second);
  copies(first, second);
  strings(first, fopen("scratch.txt", "w+"));
  return MPI_Finalize();
}

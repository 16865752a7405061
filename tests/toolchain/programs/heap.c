/* Makes the mistake that its argument names, or none. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int one = 1;
static volatile long sink;
static int *volatile kept;

__attribute__((noinline)) static long every_other(const int *values, int count) {
  long sum = 0;
  for (int i = 0; i < count; i += 2) sum += values[i];
  return sum;
}

static void legal(void) {
  for (int count = 0; count < 70; count++) {
    int *values = malloc(count * sizeof *values);
    for (int i = count - 1; i >= 0; i--) values[i] = i;
    sink = every_other(values, count);
    values = realloc(values, (count + 1) * sizeof *values);
    values[count] = 0;
    char *text = strdup(&"ten chars."[count % 10]);
    sink = strlen(text) + (strchr(text, 'x') != NULL) + values[count / 2];
    free(text);
    free(values);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const char *mistake = argc > 1 ? argv[1] : "";
  legal();
  const int count = 100 * one;
  int *values = kept = calloc(count, sizeof *values); /* <- allocates */
  const int last = strcmp(mistake, "overrun") == 0 ? count : count - 1;
  for (int i = 0; i <= last; i++) values[i] = i * i + 0x01010101; /* <- overrun */
  if (strcmp(mistake, "underrun") == 0) sink = values[-one];      /* <- underrun */
  if (strcmp(mistake, "copy") == 0) memset(values, 0, 401 * one); /* <- copy */
  const int rounds = strcmp(mistake, "freed") == 0 ? 2 : 1;
  for (int round = 0; round < rounds * one; round++) {
    sink = kept[7];             /* <- freed */
    if (round == 0) free(kept); /* <- frees */
  }
  return MPI_Finalize();
}

/* What balance.c computes, without MPI. */
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 20 };

static double weight(int i) { return 1 + (i % 1000) / 1000.0; }

int main(int argc, char **argv) {
    const int count = argc > 1 ? atoi(argv[1]) : 1000000;
    double *weights = malloc(count * sizeof(double));
    for (int i = 0; i < count; i++) weights[i] = weight(i);

    double level = 1;
    for (int step = 0; step < STEPS; step++) {
        double sum = 0;
        for (int i = 0; i < count; i++) sum += weights[i] / (weights[i] + level);
        level *= 2 * sum / count;
    }
    printf("level %.8f\n", level);
    free(weights);
    return 0;
}

/* A user's shared library, with a global and a block that its constructor allocates. */
#include <stdio.h>
#include <stdlib.h>

static int calls;
static int *base;

__attribute__((constructor)) static void start(void) { *(base = malloc(sizeof *base)) = 100; }
__attribute__((destructor)) static void stop(void) { fprintf(stderr, "%s", calls == 2 ? "" : "shared library"); }

int countCall(void) { return ++calls > 0 ? ++*base : 0; }

/* expect: ok ranks=3 */
#define LARGE_COUNTS
#include "collectives.c"

/* expect: ok ranks=1 */
#define LARGE_COUNTS
#include "datatypes.c"

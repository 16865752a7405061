/* expect: ok ranks=2 */
#define LARGE_COUNTS
#include "files.c"

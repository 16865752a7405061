/* expect: ok ranks=2 */
#define LARGE_COUNTS
#include "buffers_and_statuses.c"

/* A small library for the workers: all ranks but 0. */

/* Every rank calls this once. */
void relay_start(void);

/* Every worker calls this. It hands `value` to the next worker, and returns that of the one before. */
int relay_pass(int value);

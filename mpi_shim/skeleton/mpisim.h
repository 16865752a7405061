/* What a program can tell mpisim. With another MPI library, a copy of this header makes it all do nothing. */
#ifndef MPISIM_H
#define MPISIM_H

#ifndef MPISIM
#include <mpi.h>
#endif

#ifndef MPISIM

#define mpisim_compute(instructions) ((void)sizeof(instructions))
#define mpisim_compute_for(seconds) ((void)sizeof(seconds))
#define mpisim_enter(section) ((void)sizeof(section))
#define mpisim_enter_shared(section) ((void)sizeof(section))
#define mpisim_leave(section) ((void)sizeof(section))
#define mpisim_agree(topic, value) ((void)sizeof(topic), (void)sizeof(value))

#else

#ifdef __cplusplus
extern "C" {
#endif

/* Takes as long as this many instructions take on the rank's host. */
void mpisim_compute(double instructions);

/* Computes for this long, on any host. */
void mpisim_compute_for(double seconds);

/* No other rank may be in the section with this number until this one leaves it. */
void mpisim_enter(int section);
/* Likewise, but others that enter with this call may. */
void mpisim_enter_shared(int section);
void mpisim_leave(int section);

/* All calls with this topic, on any rank, must give the same value. */
void mpisim_agree(int topic, long long value);

#ifdef __cplusplus
}
#endif

#endif

#endif

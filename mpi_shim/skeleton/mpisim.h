/* Lets a skeleton program charge simulated time for work that it does not do. */
#ifndef MPISIM_H
#define MPISIM_H

#ifdef __cplusplus
extern "C" {
#endif

/* Takes as long as this many instructions take on the rank's host. */
void mpisim_compute(double instructions);

/* Computes for this long, on any host. */
void mpisim_compute_for(double seconds);

#ifdef __cplusplus
}
#endif

#endif

/* What a program can tell mpisim. With another MPI library, a copy of this header leaves the plain program. */
#ifndef MPISIM_H
#define MPISIM_H

#include <stdlib.h>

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

#define mpisim_folded_malloc(size) malloc(size)
#define mpisim_partly_folded_malloc(size, offsets, ranges) ((void)(offsets), (void)(ranges), malloc(size))
#define mpisim_folded_free(block) free(block)
#define MPISIM_SAMPLED_FOR(start, condition, step, turns) for (start; condition; step)
#define MPISIM_SKIP(instructions)
#define MPISIM_SKIP_FOR(seconds)

#else

#ifdef __cplusplus
extern "C" {
#endif

/* Takes as long as this many typical instructions take on the rank's host. */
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

/* Under `run` these blocks take next to no memory, and what is read from them means nothing. */
void *mpisim_folded_malloc(size_t size);
/* Only the bytes from offsets[0] up to offsets[1], from offsets[2] up to offsets[3], and so on are folded. */
void *mpisim_partly_folded_malloc(size_t size, const size_t *offsets, int ranges);
void mpisim_folded_free(void *block);

/* for (start; condition; step). `run` executes only the first turns, and charges the others their mean. */
#define MPISIM_SAMPLED_FOR(start, condition, step, turns) \
  MPISIM_SAMPLED_FOR_(MPISIM_JOIN_(mpisim_loop_, __LINE__), start, condition, step, turns)

/* Before a statement, which `run` does not execute: it takes this long instead. */
#define MPISIM_SKIP(instructions) \
  if (mpisim_skips(instructions, 0)) { \
  } else
#define MPISIM_SKIP_FOR(seconds) \
  if (mpisim_skips(0, seconds)) { \
  } else

/* The rest serves those macros. */
struct mpisim_loop {
  long long turns, executed, skipped;
  double start, mean;
  int skipping, open;
};
struct mpisim_loop mpisim_begin_loop(long long turns);
int mpisim_skips_turn(struct mpisim_loop *loop);
void mpisim_end_loop(struct mpisim_loop *loop);
int mpisim_skips(double instructions, double seconds);

#define MPISIM_PASTE_(a, b) a##b
#define MPISIM_JOIN_(a, b) MPISIM_PASTE_(a, b)
#define MPISIM_SAMPLED_FOR_(loop, start, condition, step, turns) \
  for (struct mpisim_loop loop = mpisim_begin_loop(turns); loop.open; mpisim_end_loop(&loop)) \
    for (start; condition; step) \
      if (loop.skipping || mpisim_skips_turn(&loop)) { \
        ++loop.skipped; \
      } else

#ifdef __cplusplus
}
#endif

#endif

/* The names that SimGrid's SMPI has for these. */
#ifndef SMPI_SHARED_MALLOC
#define SMPI_SHARED_MALLOC(size) mpisim_folded_malloc(size)
#define SMPI_PARTIAL_SHARED_MALLOC(size, offsets, ranges) mpisim_partly_folded_malloc(size, offsets, ranges)
#define SMPI_SHARED_FREE(block) mpisim_folded_free(block)
#define SMPI_SAMPLE_LOCAL(start, condition, step, turns, threshold) \
  MPISIM_SAMPLED_FOR(start, condition, step, (turns) > 0 ? (turns) : 10)
#define SMPI_SAMPLE_GLOBAL SMPI_SAMPLE_LOCAL
#define SMPI_SAMPLE_LOCAL_TAG(start, condition, step, turns, threshold, tag) \
  SMPI_SAMPLE_LOCAL(start, condition, step, turns, threshold)
#define SMPI_SAMPLE_GLOBAL_TAG SMPI_SAMPLE_LOCAL_TAG
#define SMPI_SAMPLE_FLOPS(flops) MPISIM_SKIP(flops)
#define SMPI_SAMPLE_DELAY(seconds) MPISIM_SKIP_FOR(seconds)
#endif

#endif

#include "simcore/protocol/engine.hpp"

int mpisim_current_rank = 0;

void mpisim_fault() { asm volatile(""); }

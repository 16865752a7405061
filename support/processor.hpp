// The only place that asks which processor mpisim is built for. What depends on that lives in folders with
// these names.
#pragma once

#if defined(__x86_64__)
#define MPISIM_PROCESSOR x86_64
#elif defined(__aarch64__)
#define MPISIM_PROCESSOR aarch64
#else
#error "mpisim runs on x86-64 and AArch64; another processor needs its own folders beside theirs"
#endif

#define MPISIM_QUOTED(text) #text
#define MPISIM_EXPANDED_AND_QUOTED(text) MPISIM_QUOTED(text)
// For #include: this processor's `file`, from its folder in `parent`.
// clang-format off
#define MPISIM_FOR_PROCESSOR(parent, file) MPISIM_EXPANDED_AND_QUOTED(parent/MPISIM_PROCESSOR/file) // NOLINT
// clang-format on

namespace mpisim {

// As `uname -m` has it.
constexpr const char* kProcessorName = MPISIM_EXPANDED_AND_QUOTED(MPISIM_PROCESSOR);

}  // namespace mpisim

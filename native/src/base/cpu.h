// Code compiled a second time for newer x64 processors, and chosen at run time.
#pragma once

#include "base/compiler.h"

// GCC for Windows may spill AVX registers to a misaligned stack, and MSVC has no such attribute.
#if defined(QB_X64) && !defined(QB_NO_SIMD) && !defined(_MSC_VER) && \
    (defined(__clang__) || !defined(_WIN32))
#define QB_HAS_AVX2_CODE 1
#define QB_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#endif

namespace qb {

#ifdef QB_HAS_AVX2_CODE
bool cpu_has_avx2();

template <class Work>
QB_AVX2 QB_NOINLINE auto run_with_avx2(const Work& work) {
    return work();
}
#endif

template <class Work>
QB_NOINLINE auto run_with_baseline(const Work& work) {
    return work();
}

// `work` must be a QB_INLINE_LAMBDA, so that each caller above gets its own copy.
template <class Work>
QB_INLINE auto run_with_best_instructions(const Work& work) {
#ifdef QB_HAS_AVX2_CODE
    if (cpu_has_avx2()) {
        return run_with_avx2(work);
    }
#endif
    return run_with_baseline(work);
}

}  // namespace qb

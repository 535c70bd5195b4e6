// Code compiled a second time for newer x64 processors, and chosen at run time.
#pragma once

#include "base/compiler.h"

#if defined(QB_X64) && !defined(QB_NO_SIMD)
#define QB_HAS_AVX2_CODE 1
#if defined(__GNUC__) || defined(__clang__)
#define QB_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#else
#define QB_AVX2  // MSVC has no such attribute, and takes any intrinsic without one
#endif
#endif

namespace qb {

#ifdef QB_HAS_AVX2_CODE
// And FMA, BMI and BMI2, which came with it.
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

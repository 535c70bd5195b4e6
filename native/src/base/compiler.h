// The few compiler features that standard C++ has no spelling for.
#pragma once

#if defined(__x86_64__) || defined(_M_X64)
#define QB_X64 1
#include <emmintrin.h>
#elif defined(__aarch64__) || defined(_M_ARM64)
#define QB_ARM64 1
#include <arm_neon.h>
#endif

#if defined(__GNUC__) || defined(__clang__)
// Forcing it on a debug or sanitizer build makes ten times the code, and takes minutes.
#ifdef __NO_INLINE__
#define QB_INLINE_LAMBDA
#else
#define QB_INLINE_LAMBDA __attribute__((always_inline))
#endif
#define QB_INLINE inline QB_INLINE_LAMBDA
#define QB_NOINLINE __attribute__((noinline))
#define QB_COLD __attribute__((noinline, cold))
#define QB_PREFETCH(address) __builtin_prefetch(address)
#else
#include <intrin.h>
#define QB_INLINE __forceinline
#define QB_INLINE_LAMBDA
#define QB_NOINLINE __declspec(noinline)
#define QB_COLD __declspec(noinline)
#ifdef QB_X64
#define QB_PREFETCH(address) _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T0)
#else
#define QB_PREFETCH(address) static_cast<void>(address)
#endif
#endif

// Before a loop of a fixed length: its sums then stay in registers, and its constants fold.
#if defined(__GNUC__) || defined(__clang__)
#define QB_UNROLLED _Pragma("GCC unroll 32")
#else
#define QB_UNROLLED
#endif

/* The processor's floating-point control register, for C and C++ tests. */
#ifndef QBRAIN_TESTS_CONTROL_REGISTER_H
#define QBRAIN_TESTS_CONTROL_REGISTER_H

#include <stdint.h>

/* HOSTILE_MODE rounds upwards, flushes tiny numbers to zero, and on x64 arms every trap but
 * "inexact". */
#ifdef __x86_64__
#include <xmmintrin.h>
#define HOSTILE_MODE (0x4000U | 0x8040U | 0x1000U)
static inline uint64_t control_register(void) { return _mm_getcsr() & ~0x3FU; }
static inline void set_control_register(uint64_t mode) { _mm_setcsr((uint32_t)mode); }
#else
#define HOSTILE_MODE (1U << 22 | 1U << 24)
static inline uint64_t control_register(void) {
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
static inline void set_control_register(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#endif

#endif

#include "base/cpu.h"

#ifdef QB_HAS_AVX2_CODE

#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif

#include <atomic>
#include <cstdint>

namespace qb {
namespace {

struct Identity {
    unsigned a, b, c, d;
};

Identity identify(int leaf) {
    Identity found{};
#ifdef _MSC_VER
    __cpuidex(reinterpret_cast<int*>(&found), leaf, 0);
#else
    __cpuid_count(leaf, 0, found.a, found.b, found.c, found.d);
#endif
    return found;
}

unsigned registers_that_the_system_saves() {
#if defined(__GNUC__) || defined(__clang__)
    unsigned low = 0;
    unsigned high = 0;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#else
    return static_cast<unsigned>(_xgetbv(0));
#endif
}

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

bool detect_avx2() {
    constexpr unsigned kFmaPopcntOsxsaveAvx = 1U << 12 | 1U << 23 | 1U << 27 | 1U << 28;
    constexpr unsigned kSseAndAvxRegisters = 6;
    constexpr unsigned kBmiAvx2Bmi2 = 1U << 3 | 1U << 5 | 1U << 8;
    return identify(0).a >= 7 && has_all(identify(1).c, kFmaPopcntOsxsaveAvx) &&
           has_all(registers_that_the_system_saves(), kSseAndAvxRegisters) &&
           has_all(identify(7).b, kBmiAvx2Bmi2);
}

enum class Answer : uint8_t { kUnknown, kNo, kYes };
constinit std::atomic<Answer> avx2{Answer::kUnknown};

}  // namespace

bool cpu_has_avx2() {
    Answer answer = avx2.load(std::memory_order_relaxed);
    if (answer == Answer::kUnknown) [[unlikely]] {
        answer = detect_avx2() ? Answer::kYes : Answer::kNo;
        avx2.store(answer, std::memory_order_relaxed);
    }
    return answer == Answer::kYes;
}

}  // namespace qb

#endif

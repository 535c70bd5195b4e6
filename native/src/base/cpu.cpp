#include "base/cpu.h"

#ifdef QB_HAS_AVX2_CODE

#include <cpuid.h>

#include <atomic>
#include <cstdint>

namespace qb {
namespace {

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

bool detect_avx2() {
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;
    if (__get_cpuid(1, &a, &b, &c, &d) == 0 || !has_all(c, bit_OSXSAVE | bit_AVX | bit_POPCNT)) {
        return false;
    }
    // The system must also save the wide registers when it switches threads.
    constexpr unsigned kSavesSseAndAvx = 6;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return has_all(a, kSavesSseAndAvx) && __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 &&
           has_all(b, bit_AVX2 | bit_BMI | bit_BMI2);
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

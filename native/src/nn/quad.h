// Four floats in SSE2, NEON or plain C++, with a fused multiply-add even where the processor has
// none.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/compiler.h"

namespace qb::quad {

// The product is exact in a double. Rounding the sum to odd there makes the second rounding, to a
// float, come out as a single one would. Libraries' own fmaf is not exact everywhere.
inline float fused(float a, float b, float c) {
    const double product = static_cast<double>(a) * static_cast<double>(b);
    const double sum = product + static_cast<double>(c);
    const double added = sum - product;
    const double lost = (product - (sum - added)) + (static_cast<double>(c) - added);
    auto bits = std::bit_cast<uint64_t>(sum);
    if (std::fabs(lost) > 0 && (bits & 1) == 0) {
        bits = (lost > 0) == (sum > 0) ? bits + 1 : bits - 1;
    }
    return static_cast<float>(std::bit_cast<double>(bits));
}

#if defined(QB_X64) && !defined(QB_NO_SIMD)

inline constexpr const char* kName = "sse2";
using Floats = __m128;
using Bits = __m128i;

QB_INLINE Floats load(const float* place) { return _mm_loadu_ps(place); }
QB_INLINE void store(float* place, Floats a) { _mm_storeu_ps(place, a); }
QB_INLINE Floats splat(float number) { return _mm_set1_ps(number); }
QB_INLINE Floats add(Floats a, Floats b) { return _mm_add_ps(a, b); }
QB_INLINE Floats subtract(Floats a, Floats b) { return _mm_sub_ps(a, b); }
QB_INLINE Floats multiply(Floats a, Floats b) { return _mm_mul_ps(a, b); }
QB_INLINE Floats divide(Floats a, Floats b) { return _mm_div_ps(a, b); }
QB_INLINE Floats root(Floats a) { return _mm_sqrt_ps(a); }
QB_INLINE Floats at_least(Floats a, Floats least) { return _mm_max_ps(a, least); }
QB_INLINE Floats magnitude(Floats a) { return _mm_andnot_ps(splat(-0.0F), a); }
QB_INLINE Floats zip_low(Floats a, Floats b) { return _mm_unpacklo_ps(a, b); }
QB_INLINE Floats zip_high(Floats a, Floats b) { return _mm_unpackhi_ps(a, b); }
QB_INLINE Floats not_zero(Floats a) { return _mm_cmpneq_ps(a, _mm_setzero_ps()); }
QB_INLINE int marks_of(Floats a) { return _mm_movemask_ps(not_zero(a)); }

QB_INLINE Floats where_above(Floats tested, Floats bound, Floats kept) {
    return _mm_and_ps(_mm_cmpgt_ps(tested, bound), kept);
}

QB_INLINE Bits shift_in(Bits bits, Floats a) {
    return _mm_sub_epi32(_mm_add_epi32(bits, bits), _mm_castps_si128(not_zero(a)));
}

QB_NOINLINE inline Floats fused_one_by_one(Floats a, Floats b, Floats c) {
    float operands[3][4];
    store(operands[0], a);
    store(operands[1], b);
    store(operands[2], c);
    for (int lane = 0; lane < 4; ++lane) {
        operands[2][lane] = fused(operands[0][lane], operands[1][lane], operands[2][lane]);
    }
    return load(operands[2]);
}

// Rounding twice goes wrong only where the double lies midway between two floats, which shows in
// its low 29 bits unless the floats are subnormal. Inlined, it would be a third of the library.
QB_NOINLINE inline Floats multiply_add(Floats a, Floats b, Floats c) {
    const auto lower_two = [](Floats x, Floats y, Floats z) {
        return _mm_add_pd(_mm_mul_pd(_mm_cvtps_pd(x), _mm_cvtps_pd(y)), _mm_cvtps_pd(z));
    };
    const __m128d low = lower_two(a, b, c);
    const __m128d high = lower_two(_mm_movehl_ps(a, a), _mm_movehl_ps(b, b), _mm_movehl_ps(c, c));
    const Floats result = _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
    const Bits tails = _mm_castps_si128(
        _mm_shuffle_ps(_mm_castpd_ps(low), _mm_castpd_ps(high), _MM_SHUFFLE(2, 0, 2, 0)));
    const Bits midway = _mm_cmpeq_epi32(_mm_slli_epi32(tails, 3), _mm_set1_epi32(INT32_MIN));
    const Floats tiny =
        _mm_and_ps(_mm_cmple_ps(magnitude(result), splat(0x1p-126F)), not_zero(result));
    if (_mm_movemask_ps(_mm_or_ps(_mm_castsi128_ps(midway), tiny)) != 0) [[unlikely]] {
        return fused_one_by_one(a, b, c);
    }
    return result;
}

#elif defined(QB_ARM64) && !defined(QB_NO_SIMD)

inline constexpr const char* kName = "neon";
using Floats = float32x4_t;
using Bits = uint32x4_t;

QB_INLINE Floats load(const float* place) { return vld1q_f32(place); }
QB_INLINE void store(float* place, Floats a) { vst1q_f32(place, a); }
QB_INLINE Floats splat(float number) { return vdupq_n_f32(number); }
QB_INLINE Floats add(Floats a, Floats b) { return vaddq_f32(a, b); }
QB_INLINE Floats subtract(Floats a, Floats b) { return vsubq_f32(a, b); }
QB_INLINE Floats multiply(Floats a, Floats b) { return vmulq_f32(a, b); }
QB_INLINE Floats divide(Floats a, Floats b) { return vdivq_f32(a, b); }
QB_INLINE Floats root(Floats a) { return vsqrtq_f32(a); }
QB_INLINE Floats at_least(Floats a, Floats least) {
    return vbslq_f32(vcgtq_f32(a, least), a, least);
}
QB_INLINE Floats magnitude(Floats a) { return vabsq_f32(a); }
QB_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
QB_INLINE Floats zip_low(Floats a, Floats b) { return vzip1q_f32(a, b); }
QB_INLINE Floats zip_high(Floats a, Floats b) { return vzip2q_f32(a, b); }
QB_INLINE Bits not_zero(Floats a) { return vmvnq_u32(vceqzq_f32(a)); }
QB_INLINE Bits shift_in(Bits bits, Floats a) {
    return vsubq_u32(vaddq_u32(bits, bits), not_zero(a));
}

QB_INLINE int marks_of(Floats a) {
    constexpr uint32_t kPlaces[] = {1, 2, 4, 8};
    return static_cast<int>(vaddvq_u32(vandq_u32(not_zero(a), vld1q_u32(kPlaces))));
}

QB_INLINE Floats where_above(Floats tested, Floats bound, Floats kept) {
    return vbslq_f32(vcgtq_f32(tested, bound), kept, splat(0));
}

#else

inline constexpr const char* kName = "portable";
using Floats = std::array<float, 4>;
using Bits = std::array<uint32_t, 4>;

template <class Operation, class... Operands>
auto by_lanes(Operation operation, const Operands&... operands) {
    return std::array{operation(operands[0]...), operation(operands[1]...),
                      operation(operands[2]...), operation(operands[3]...)};
}

inline Floats load(const float* place) { return {place[0], place[1], place[2], place[3]}; }
inline void store(float* place, Floats a) { std::memcpy(place, a.data(), sizeof a); }
inline Floats splat(float number) { return {number, number, number, number}; }
inline Floats zip_low(Floats a, Floats b) { return {a[0], b[0], a[1], b[1]}; }
inline Floats zip_high(Floats a, Floats b) { return {a[2], b[2], a[3], b[3]}; }
inline Floats add(Floats a, Floats b) {
    return by_lanes([](float x, float y) { return x + y; }, a, b);
}
inline Floats subtract(Floats a, Floats b) {
    return by_lanes([](float x, float y) { return x - y; }, a, b);
}
inline Floats multiply(Floats a, Floats b) {
    return by_lanes([](float x, float y) { return x * y; }, a, b);
}
inline Floats divide(Floats a, Floats b) {
    return by_lanes([](float x, float y) { return x / y; }, a, b);
}
inline Floats root(Floats a) {
    return by_lanes([](float x) { return std::sqrt(x); }, a);
}
inline Floats magnitude(Floats a) {
    return by_lanes([](float x) { return std::fabs(x); }, a);
}
QB_NOINLINE inline Floats multiply_add(Floats a, Floats b, Floats c) {
    return by_lanes(fused, a, b, c);
}

inline Floats at_least(Floats a, Floats least) {
    return by_lanes([](float x, float y) { return x > y ? x : y; }, a, least);
}

inline Floats where_above(Floats tested, Floats bound, Floats kept) {
    return by_lanes([](float x, float y, float z) { return x > y ? z : 0.0F; }, tested, bound,
                    kept);
}

inline int marks_of(Floats a) {
    return (a[0] != 0 ? 1 : 0) | (a[1] != 0 ? 2 : 0) | (a[2] != 0 ? 4 : 0) | (a[3] != 0 ? 8 : 0);
}

inline Bits shift_in(Bits bits, Floats a) {
    return by_lanes([](uint32_t x, float y) { return x * 2 + (y != 0 ? 1U : 0U); }, bits, a);
}

#endif

}  // namespace qb::quad

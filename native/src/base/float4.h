// Four floats at once, in the instructions that every x64 or ARM64 processor has. All three forms
// give the same bits, provided that no lane is NaN or a negative zero.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/compiler.h"

namespace qb {

#if defined(QB_X64) && !defined(QB_NO_SIMD)

struct Float4 {
    __m128 lanes;

    static Float4 load(const float* from) { return {_mm_load_ps(from)}; }
    void store(float* to) const { _mm_store_ps(to, lanes); }
    [[nodiscard]] float first() const { return _mm_cvtss_f32(lanes); }

    friend Float4 operator+(Float4 a, Float4 b) { return {_mm_add_ps(a.lanes, b.lanes)}; }
    friend Float4 min(Float4 a, Float4 b) { return {_mm_min_ps(a.lanes, b.lanes)}; }
    friend Float4 max(Float4 a, Float4 b) { return {_mm_max_ps(a.lanes, b.lanes)}; }
    friend uint32_t equal_bits(Float4 a, Float4 b) {
        return static_cast<uint32_t>(_mm_movemask_ps(_mm_cmpeq_ps(a.lanes, b.lanes)));
    }
    friend Float4 zero_where_equal(Float4 a, Float4 b) {
        return {_mm_and_ps(a.lanes, _mm_cmpneq_ps(a.lanes, b.lanes))};
    }
    // (0 + 2) + (1 + 3)
    friend float total(Float4 a) {
        const __m128 pairs = _mm_add_ps(a.lanes, shuffled<0x4E>(a.lanes));
        return _mm_cvtss_f32(_mm_add_ss(pairs, shuffled<0xB1>(pairs)));
    }
    // The largest lane, in all four.
    friend Float4 spread_max(Float4 a) {
        const __m128 pairs = _mm_max_ps(a.lanes, shuffled<0x4E>(a.lanes));
        return {_mm_max_ps(pairs, shuffled<0xB1>(pairs))};
    }

private:
    // The integer shuffle needs no copy of its source.
    template <int Order>
    static __m128 shuffled(__m128 from) {
        return _mm_castsi128_ps(_mm_shuffle_epi32(_mm_castps_si128(from), Order));
    }
};

#elif defined(QB_ARM64) && !defined(QB_NO_SIMD)

struct Float4 {
    float32x4_t lanes;

    static Float4 load(const float* from) { return {vld1q_f32(from)}; }
    void store(float* to) const { vst1q_f32(to, lanes); }
    [[nodiscard]] float first() const { return vgetq_lane_f32(lanes, 0); }

    friend Float4 operator+(Float4 a, Float4 b) { return {vaddq_f32(a.lanes, b.lanes)}; }
    friend Float4 min(Float4 a, Float4 b) { return {vminq_f32(a.lanes, b.lanes)}; }
    friend Float4 max(Float4 a, Float4 b) { return {vmaxq_f32(a.lanes, b.lanes)}; }
    friend uint32_t equal_bits(Float4 a, Float4 b) {
        static constexpr uint32_t kBits[] = {1, 2, 4, 8};
        return vaddvq_u32(vandq_u32(vceqq_f32(a.lanes, b.lanes), vld1q_u32(kBits)));
    }
    friend Float4 zero_where_equal(Float4 a, Float4 b) {
        return {vbslq_f32(vceqq_f32(a.lanes, b.lanes), vdupq_n_f32(0), a.lanes)};
    }
    friend float total(Float4 a) {
        return vaddv_f32(vadd_f32(vget_low_f32(a.lanes), vget_high_f32(a.lanes)));
    }
    friend Float4 spread_max(Float4 a) { return {vdupq_n_f32(vmaxvq_f32(a.lanes))}; }
};

#else

struct Float4 {
    float lanes[4];

    static Float4 load(const float* from) { return {{from[0], from[1], from[2], from[3]}}; }
    void store(float* to) const { std::copy_n(lanes, 4, to); }
    [[nodiscard]] float first() const { return lanes[0]; }

    friend Float4 operator+(Float4 a, Float4 b) {
        return each([&](int i) { return a.lanes[i] + b.lanes[i]; });
    }
    friend Float4 min(Float4 a, Float4 b) {
        return each([&](int i) { return std::min(a.lanes[i], b.lanes[i]); });
    }
    friend Float4 max(Float4 a, Float4 b) {
        return each([&](int i) { return std::max(a.lanes[i], b.lanes[i]); });
    }
    friend uint32_t equal_bits(Float4 a, Float4 b) {
        uint32_t bits = 0;
        for (int i = 0; i < 4; ++i) {
            bits |= static_cast<uint32_t>(a.lanes[i] == b.lanes[i]) << i;
        }
        return bits;
    }
    friend Float4 zero_where_equal(Float4 a, Float4 b) {
        return each([&](int i) { return a.lanes[i] == b.lanes[i] ? 0.0F : a.lanes[i]; });
    }
    friend float total(Float4 a) { return (a.lanes[0] + a.lanes[2]) + (a.lanes[1] + a.lanes[3]); }
    friend Float4 spread_max(Float4 a) {
        return each([&](int) { return *std::max_element(a.lanes, a.lanes + 4); });
    }

private:
    template <class Lane>
    static Float4 each(Lane lane) {
        return {{lane(0), lane(1), lane(2), lane(3)}};
    }
};

#endif

}  // namespace qb

// The kernels of kernels.h. Included once for each instruction set, after that set's Float8 and
// RowBits and their operations. It has no lambdas, which some compilers give the default target.
#pragma once

// A tile's sums stay in registers only if its loops are unrolled.
#if defined(__GNUC__) || defined(__clang__)
#define QB_UNROLLED _Pragma("GCC unroll 8")
#else
#define QB_UNROLLED
#endif

namespace qb {
namespace {

// Runs Kernel<width / kLanes>::run, for a width of up to kPanel.
template <template <size_t> class Kernel, size_t Vectors = kPanel / kLanes, class... Arguments>
QB_INLINE void for_width(uint32_t width, const Arguments&... arguments) {
    if (width == Vectors * kLanes) {
        Kernel<Vectors>::run(arguments...);
    } else if constexpr (Vectors > 1) {
        for_width<Kernel, Vectors - 1>(width, arguments...);
    }
}

QB_INLINE uint64_t lowest_bits(uint32_t count) { return ~uint64_t{0} >> (64 - count); }
QB_INLINE size_t first_bit(uint64_t bits) { return static_cast<size_t>(std::countr_zero(bits)); }

QB_INLINE uint64_t marks_from(const uint8_t* marks, size_t place) {
    uint64_t bits = 0;
    std::memcpy(&bits, marks + place / 8, sizeof bits);
    const size_t skipped = place % 8;
    return bits >> skipped | uint64_t{marks[place / 8 + 8]} << 1 << (63 - skipped);
}

template <size_t Rows, size_t Vectors>
QB_INLINE void add_products(Float8 (&sums)[Rows][Vectors], const Float8 (&factors)[Rows],
                            const float* vectors) {
    QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
        const Float8 vector = load(vectors + v * kLanes);
        QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
            sums[r][v] = multiply_add(factors[r], vector, sums[r][v]);
        }
    }
}

// ---- Forward ----

// Rows share each weight that is loaded, and skip the inputs that are zero in all of them.
template <size_t Rows, size_t Vectors, size_t Width>
QB_INLINE void forward_tile(const Forward& job, size_t row, size_t column) {
    Float8 sums[Rows][Vectors];
    QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
        const float* const start =
            job.biases != nullptr ? job.biases : job.outputs + job.output_offsets[row + r];
        QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
            sums[r][v] = load(start + column + v * kLanes);
        }
    }
    const float* weights = job.weights + column;
    for (uint32_t run = 0; run < job.runs; ++run) {
        for (uint32_t first = 0; first < job.run_length; first += kBlock) {
            const uint32_t count = std::min(kBlock, job.run_length - first);
            const float* inputs[Rows];
            uint64_t live = 0;
            QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
                const size_t place =
                    job.input_offsets[row + r] + job.first_input + run * job.run_pitch + first;
                inputs[r] = job.inputs + place;
                live |= marks_from(job.input_marks, place);
            }
            for (live &= lowest_bits(count); live != 0; live &= live - 1) {
                const size_t input = first_bit(live);
                Float8 factors[Rows];
                QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
                    factors[r] = splat(inputs[r][input]);
                }
                add_products(sums, factors, weights + input * Width);
            }
            weights += count * Width;
        }
    }
    uint8_t* const marks = job.output_marks;
    QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
        const size_t place = job.output_offsets[row + r] + column;
        float* const outputs = job.outputs + place;
        QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
            if (marks != nullptr) {
                sums[r][v] = at_least(sums[r][v], splat(0));
                marks[place / kLanes + v] = marks_of(sums[r][v]);
            }
            store(outputs + v * kLanes, sums[r][v]);
        }
    }
}

// Three rows by four vectors fill AVX2's registers.
constexpr size_t kTileRows = 3;
constexpr size_t kTileVectors = 4;

template <size_t Vectors>
struct ForwardPanel {
    static constexpr size_t kWidth = Vectors * kLanes;
    static constexpr size_t kLeft = Vectors <= kTileVectors ? Vectors : (Vectors + 1) / 2;

    QB_NOINLINE static void run(const Forward& given) {
        const Forward job = given;  // so that no store can be thought to change it
        size_t row = 0;
        for (; row + kTileRows <= job.rows && !(g_single && Vectors > 4); row += kTileRows) {
            forward_tile<kTileRows, kLeft, kWidth>(job, row, 0);
            if constexpr (Vectors > kLeft) {
                forward_tile<kTileRows, Vectors - kLeft, kWidth>(job, row, kLeft * kLanes);
            }
        }
        for (; row < job.rows; ++row) {
            forward_tile<1, Vectors, kWidth>(job, row, 0);
        }
    }
};

void forward(const Forward& job) { for_width<ForwardPanel>(job.width, job); }

// ---- Backward ----

void find_active(const float* inputs, const uint32_t* offsets, uint32_t rows, uint32_t count,
                 uint64_t* active) {
    constexpr uint32_t kHalf = kBlock / 2;
    for (size_t first = 0; first < count; first += kLanes) {
        RowBits halves[2] = {};
        for (uint32_t row = std::min(rows, kHalf); row-- > 0;) {
            halves[0] = shift_in(halves[0], load(inputs + offsets[row] + first));
            if (row + kHalf < rows) {
                halves[1] = shift_in(halves[1], load(inputs + offsets[row + kHalf] + first));
            }
        }
        uint32_t words[2][kLanes];
        std::memcpy(words, halves, sizeof words);
        for (size_t lane = 0; lane < kLanes; ++lane) {
            active[first + lane] = words[0][lane] | uint64_t{words[1][lane]} << kHalf;
        }
    }
}

// Only a row in which an input is active adds to that input's gradient, or needs its delta: the
// ReLU before passes no other back. So both come from one visit, with no transposed weights.
template <size_t Inputs, size_t Vectors, bool kGradient, bool kDeltas>
QB_INLINE void backward_tile(const Backward& job, size_t input) {
    constexpr size_t kWidth = Vectors * kLanes;
    Float8 sums[Inputs][Vectors];
    uint64_t live = 0;
    QB_UNROLLED for (size_t i = 0; i < Inputs; ++i) {
        live |= job.active[input + i];
        QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
            sums[i][v] = !kGradient || job.starts
                             ? splat(0)
                             : load(job.gradient + (input + i) * kWidth + v * kLanes);
        }
    }
    const float* const weights = job.weights + input * kWidth;
    for (; live != 0; live &= live - 1) {
        const size_t row = first_bit(live);
        const size_t place = job.input_offsets[row] + input;
        const float* const deltas = job.output_deltas + job.output_offsets[row];
        Float8 factors[Inputs];
        QB_UNROLLED for (size_t i = 0; i < Inputs; ++i) {
            factors[i] = splat(job.inputs[place + i]);
        }
        Float8 dots[2] = {};
        QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
            const Float8 delta = load(deltas + v * kLanes);
            QB_UNROLLED for (size_t i = 0; kGradient && i < Inputs; ++i) {
                sums[i][v] = multiply_add(factors[i], delta, sums[i][v]);
            }
            if constexpr (kDeltas) {
                const Float8 weight = load(weights + v * kLanes);
                dots[v % 2] =
                    v < 2 ? multiply(weight, delta) : multiply_add(weight, delta, dots[v % 2]);
            }
        }
        if constexpr (kDeltas) {
            job.input_deltas[place] += total(add(dots[0], dots[1]));
        }
    }
    QB_UNROLLED for (size_t i = 0; kGradient && i < Inputs; ++i) {
        QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
            store(job.gradient + (input + i) * kWidth + v * kLanes, sums[i][v]);
        }
    }
}

template <size_t Vectors>
struct BackwardPanel {
    template <bool kGradient, bool kDeltas>
    QB_NOINLINE static void sweep(const Backward& given) {
        const Backward job = given;
        size_t input = 0;
        // A narrow panel alone has too few sums to keep the processor busy.
        if constexpr (!kDeltas && Vectors <= kTileVectors) {
            for (; input + 2 <= job.input_count; input += 2) {
                backward_tile<2, Vectors, true, false>(job, input);
            }
        }
        for (; input < job.input_count; ++input) {
            backward_tile<1, Vectors, kGradient, kDeltas>(job, input);
        }
    }

    static void run(const Backward& job) {
        if (job.input_deltas == nullptr) {
            sweep<true, false>(job);
        } else if (job.gradient == nullptr) {
            sweep<false, true>(job);
        } else {
            sweep<true, true>(job);
        }
    }
};

void backward(const Backward& job) { for_width<BackwardPanel>(job.width, job); }

template <size_t Vectors>
struct RowSums {
    static void run(const float* values, const uint32_t* offsets, uint32_t rows, float* place) {
        Float8 sums[Vectors];
        QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) { sums[v] = load(place + v * kLanes); }
        for (size_t row = 0; row < rows; ++row) {
            QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                sums[v] = add(sums[v], load(values + offsets[row] + v * kLanes));
            }
        }
        QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) { store(place + v * kLanes, sums[v]); }
    }
};

void add_rows(const float* values, const uint32_t* offsets, uint32_t rows, uint32_t width,
              float* sums) {
    for_width<RowSums>(width, values, offsets, rows, sums);
}

// ---- The last layer ----

template <size_t Rows, size_t Outputs>
QB_INLINE void head_tile(const Head& job, size_t row, size_t output) {
    Float8 sums[Rows][Outputs] = {};
    for (size_t input = 0; input < job.input_count; input += kLanes) {
        QB_UNROLLED for (size_t o = 0; o < Outputs; ++o) {
            const Float8 weight = load(job.weights + (output + o) * job.weight_pitch + input);
            QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
                const Float8 value = load(job.inputs + (row + r) * job.input_pitch + input);
                sums[r][o] = multiply_add(value, weight, sums[r][o]);
            }
        }
    }
    QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
        QB_UNROLLED for (size_t o = 0; o < Outputs; ++o) {
            job.outputs[(row + r) * job.output_pitch + output + o] =
                total(sums[r][o]) + job.biases[output + o];
        }
    }
}

template <size_t Rows, size_t Outputs>
QB_INLINE void head_rows(const Head& job, size_t row) {
    size_t output = 0;
    for (; output + Outputs <= job.output_count; output += Outputs) {
        head_tile<Rows, Outputs>(job, row, output);
    }
    for (; output < job.output_count; ++output) {
        head_tile<Rows, 1>(job, row, output);
    }
}

void head_forward(const Head& given) {
    const Head job = given;
    size_t row = 0;
    for (; row + 4 <= job.rows; row += 4) {
        head_rows<4, 2>(job, row);
    }
    for (; row < job.rows; ++row) {
        head_rows<1, 4>(job, row);
    }
}

// Q-learning has a delta for the action taken alone, and the other outputs are skipped.
template <size_t Vectors>
struct HeadBackward {
    static void run(const Head& given) {
        const Head job = given;
        for (size_t row = 0; row < job.rows; ++row) {
            const float* const inputs = job.inputs + row * job.input_pitch;
            const float* const deltas = job.output_deltas + row * job.output_pitch;
            Float8 sums[1][Vectors] = {};
            for (size_t first = 0; first < job.output_count; first += kLanes) {
                for (uint64_t live = marks_of(load(deltas + first)); live != 0; live &= live - 1) {
                    const size_t output = first + first_bit(live);
                    const Float8 delta[1] = {splat(deltas[output])};
                    add_products(sums, delta, job.weights + output * job.weight_pitch);
                    QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                        if (job.gradient != nullptr) {
                            float* const place =
                                job.gradient + output * job.weight_pitch + v * kLanes;
                            store(place,
                                  multiply_add(*delta, load(inputs + v * kLanes), load(place)));
                        }
                    }
                }
            }
            QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                store(job.input_deltas + row * job.input_pitch + v * kLanes,
                      where_above(load(inputs + v * kLanes), splat(0), sums[0][v]));
            }
        }
    }
};

void head_backward(const Head& job) { for_width<HeadBackward>(job.input_count, job); }

// ---- Whole arrays ----

void adam(const Adam& given) {
    const Adam job = given;
    // An idle weight's moments would otherwise fade into subnormal numbers, which are very slow.
    const Float8 least_mean = splat(1e-20F);
    const Float8 least_square = splat(1e-30F);
    for (size_t i = 0; i < job.count; i += kLanes) {
        const Float8 gradient = multiply(load(job.gradient + i), splat(job.gradient_scale));
        Float8 mean = load(job.mean + i);
        Float8 square = load(job.square + i);
        mean = multiply_add(subtract(gradient, mean), splat(static_cast<float>(1 - Adam::kBeta1)),
                            mean);
        mean = where_above(magnitude(mean), least_mean, mean);
        square = multiply_add(subtract(multiply(gradient, gradient), square),
                              splat(static_cast<float>(1 - Adam::kBeta2)), square);
        square = at_least(square, least_square);
        store(job.mean + i, mean);
        store(job.square + i, square);
        const Float8 direction = divide(mean, add(root(square), splat(Adam::kEpsilon)));
        store(job.new_weights + i,
              multiply_add(direction, splat(-job.step_size), load(job.weights + i)));
    }
    if (job.target_rate == 1) {
        std::memcpy(job.target, job.new_weights, job.count * sizeof(float));
    } else if (job.target_rate != 0) {
        for (size_t i = 0; i < job.count; i += kLanes) {
            const Float8 old = load(job.target + i);
            store(job.target + i, multiply_add(subtract(load(job.new_weights + i), old),
                                               splat(job.target_rate), old));
        }
    }
}

void mark(const float* values, size_t count, uint8_t* marks) {
    for (size_t i = 0; i < count; i += kLanes) {
        marks[i / kLanes] = marks_of(load(values + i));
    }
}

// `count` is a multiple of kPanel.
float sum_of_squares(const float* values, size_t count) {
    Float8 sums[kPanel / kLanes] = {};
    for (size_t i = 0; i < count; i += kPanel) {
        QB_UNROLLED for (size_t v = 0; v < kPanel / kLanes; ++v) {
            const Float8 value = load(values + i + v * kLanes);
            sums[v] = multiply_add(value, value, sums[v]);
        }
    }
    Float8 all = splat(0);
    for (const Float8& sum : sums) {
        all = add(all, sum);
    }
    return total(all);
}

constexpr NetworkKernels kKernels = {kName, forward,     backward, head_forward, head_backward,
                                     adam,  find_active, add_rows, mark,         sum_of_squares};

}  // namespace
}  // namespace qb

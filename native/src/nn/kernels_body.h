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

QB_INLINE uint32_t bit_count(uint64_t bits) { return static_cast<uint32_t>(std::popcount(bits)); }

// The heart of every pass: adds factors[r][i] * vectors[i] to row r's sums, for each bit i of
// `live`.
template <size_t Pitch, size_t Rows, size_t Vectors>
QB_INLINE void add_live_products(Float8 (&sums)[Rows][Vectors], const float* const (&factors)[Rows],
                                 const float* vectors, uint64_t live) {
    for (; live != 0; live &= live - 1) {
        const size_t i = first_bit(live);
        Float8 splats[Rows];
        QB_UNROLLED for (size_t r = 0; r < Rows; ++r) { splats[r] = splat(factors[r][i]); }
        add_products(sums, splats, vectors + i * Pitch);
    }
}

// Three rows by four vectors fill AVX2's registers. Such a tile shares each vector that it loads,
// but skips only what is zero in all three rows. A single row skips more, and waits on its loads.
constexpr size_t kTileRows = 3;
constexpr size_t kTileVectors = 4;

QB_INLINE bool go_together(uint64_t a, uint64_t b, uint64_t c) {
    return bit_count(a | b | c) * 12 <= (bit_count(a) + bit_count(b) + bit_count(c)) * 5;
}

// Runs Tile::run<rows, vectors>(first row, first column) over a panel.
template <size_t Vectors, class Tile>
QB_INLINE void cover_with_tiles(const Tile& tile, size_t rows, bool together) {
    constexpr size_t kLeft = Vectors <= kTileVectors ? Vectors : (Vectors + 1) / 2;
    size_t row = 0;
    for (; (together || Vectors == kLeft) && row + kTileRows <= rows; row += kTileRows) {
        tile.template run<kTileRows, kLeft>(row, 0);
        if constexpr (Vectors > kLeft) {
            tile.template run<kTileRows, Vectors - kLeft>(row, kLeft * kLanes);
        }
    }
    for (; row < rows; ++row) {
        tile.template run<1, Vectors>(row, 0);
    }
}

// ---- Forward ----

template <size_t Width>
struct ForwardTile {
    Forward job;  // a copy, which no store can be thought to change

    template <size_t Rows, size_t Vectors>
    QB_INLINE void run(size_t row, size_t column) const {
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
                add_live_products<Width>(sums, inputs, weights, live & lowest_bits(count));
                weights += count * Width;
            }
        }
        QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
            const size_t place = job.output_offsets[row + r] + column;
            QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                if (job.output_marks != nullptr) {
                    sums[r][v] = at_least(sums[r][v], splat(0));
                    job.output_marks[place / kLanes + v] = marks_of(sums[r][v]);
                }
                store(job.outputs + place + v * kLanes, sums[r][v]);
            }
        }
    }
};

template <size_t Vectors>
struct ForwardPanel {
    QB_NOINLINE static void run(const Forward& job) {
        uint64_t live[kTileRows] = {};
        for (size_t r = 0; r < kTileRows && job.rows >= kTileRows; ++r) {
            live[r] = marks_from(job.input_marks, job.input_offsets[r] + job.first_input) &
                      lowest_bits(std::min(kBlock, job.run_length));
        }
        if (job.runs != 1 || job.rows < kTileRows || go_together(live[0], live[1], live[2])) {
            cover_with_tiles<Vectors>(ForwardTile<Vectors * kLanes>{job}, job.rows, true);
            return;
        }
        // Single rows need their weights in the nearest cache, so they take fewer inputs at a time.
        for (uint32_t first = 0; first < job.run_length; first += kBlock) {
            ForwardTile<Vectors * kLanes> tile{job};
            tile.job.first_input += first;
            tile.job.run_length = std::min(kBlock, job.run_length - first);
            tile.job.weights += first * Vectors * kLanes;
            tile.job.biases = first == 0 ? job.biases : nullptr;
            tile.job.output_marks = first + kBlock >= job.run_length ? job.output_marks : nullptr;
            cover_with_tiles<Vectors>(tile, job.rows, false);
        }
    }
};

void forward(const Forward& job) { for_width<ForwardPanel>(job.width, job); }

// ---- Backward ----

// For each of `count` columns, rounded up to whole vectors, the rows in which it is not zero.
void find_live_rows(const float* values, const uint32_t* offsets, uint32_t rows, uint32_t count,
                    uint64_t* live) {
    constexpr uint32_t kHalf = kBlock / 2;
    for (size_t first = 0; first < count; first += kLanes) {
        RowBits halves[2] = {};
        for (uint32_t row = std::min(rows, kHalf); row-- > 0;) {
            halves[0] = shift_in(halves[0], load(values + offsets[row] + first));
            if (row + kHalf < rows) {
                halves[1] = shift_in(halves[1], load(values + offsets[row + kHalf] + first));
            }
        }
        uint32_t words[2][kLanes];
        std::memcpy(words, halves, sizeof words);
        for (size_t lane = 0; lane < kLanes; ++lane) {
            live[first + lane] = words[0][lane] | uint64_t{words[1][lane]} << kHalf;
        }
    }
}

void survey(const Backward& job, uint64_t* live_outputs, uint64_t* live_rows) {
    find_live_rows(job.output_deltas, job.output_offsets, job.rows, job.width, live_rows);
    for (size_t row = 0; live_outputs != nullptr && row < job.rows; ++row) {
        uint64_t live = 0;
        for (size_t first = 0; first < job.width; first += kLanes) {
            live |= uint64_t{marks_of(load(job.output_deltas + job.output_offsets[row] + first))}
                    << first;
        }
        live_outputs[row] = live;
    }
}

template <size_t Width>
struct PassBackTile {
    PassBack job;
    const float* transposed;

    template <size_t Rows, size_t Vectors>
    QB_INLINE void run(size_t row, size_t column) const {
        Float8 sums[Rows][Vectors] = {};
        const float* deltas[Rows];
        uint64_t live = 0;
        QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
            deltas[r] = job.output_deltas + job.output_offsets[row + r];
            live |= job.live_outputs[row + r];
        }
        if (live == 0) {
            return;
        }
        add_live_products<Width>(sums, deltas, transposed + column, live);
        const Float8 bound = splat(job.through_zeros ? -std::numeric_limits<float>::infinity() : 0);
        QB_UNROLLED for (size_t r = 0; r < Rows; ++r) {
            const size_t place = job.input_offsets[row + r] + column;
            QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                float* const delta = job.input_deltas + place + v * kLanes;
                store(delta, add(load(delta), where_above(load(job.inputs + place + v * kLanes),
                                                          bound, sums[r][v])));
            }
        }
    }
};

// Transposing a block just before its use costs less than keeping a second copy of all weights.
template <size_t Vectors>
struct PassBackPanel {
    static constexpr size_t kWidth = Vectors * kLanes;

    QB_NOINLINE static void run(const PassBack& job) {
        alignas(64) float transposed[kPanel * kWidth];
        for (size_t input = 0; input < kWidth; input += kLanes) {
            for (size_t output = 0; output < job.width; output += kLanes) {
                Float8 columns[kLanes];
                load_transposed(job.weights + input * job.width + output, job.width, columns);
                QB_UNROLLED for (size_t i = 0; i < kLanes; ++i) {
                    store(transposed + (output + i) * kWidth + input, columns[i]);
                }
            }
        }
        const uint64_t* const live = job.live_outputs + job.rows / 2;
        const bool together = job.rows >= 2 * kTileRows && go_together(live[0], live[1], live[2]);
        cover_with_tiles<Vectors>(PassBackTile<kWidth>{job, transposed}, job.rows, together);
    }
};

QB_INLINE uint32_t whole_vectors(uint32_t count) { return (count + kLanes - 1) / kLanes * kLanes; }

void pass_back(const PassBack& job) {
    for_width<PassBackPanel>(whole_vectors(job.input_count), job);
}

// For each of `count` columns of one side, the sum over its live rows of its number there times the
// other side's row. The gradient is this either way round.
struct OuterSum {
    const float* factors;
    const uint32_t* factor_offsets;
    const uint64_t* live_rows;
    const float* vectors;
    const uint32_t* vector_offsets;
    size_t second_half;
    float* sums;
    uint32_t count;
    bool starts;
};

template <size_t Vectors>
struct OuterSums {
    template <size_t Columns>
    QB_INLINE static void tile(const OuterSum& job, size_t column) {
        Float8 sums[Columns][Vectors];
        float* const place = job.sums + column * Vectors * kLanes;
        uint64_t live = 0;
        QB_UNROLLED for (size_t c = 0; c < Columns; ++c) {
            live |= job.live_rows[column + c];
            QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                sums[c][v] = job.starts ? splat(0) : load(place + (c * Vectors + v) * kLanes);
            }
        }
        const float* const factors = job.factors + column;
        const float* const halves[] = {job.vectors, job.vectors + job.second_half};
        for (; live != 0; live &= live - 1) {
            const size_t row = first_bit(live);
            const size_t offset = job.vector_offsets[row];
            Float8 splats[Columns];
            QB_UNROLLED for (size_t c = 0; c < Columns; ++c) {
                splats[c] = splat(factors[job.factor_offsets[row] + c]);
            }
            QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                const Float8 vector = load(halves[v / 4] + offset + v % 4 * kLanes);
                QB_UNROLLED for (size_t c = 0; c < Columns; ++c) {
                    sums[c][v] = multiply_add(splats[c], vector, sums[c][v]);
                }
            }
        }
        QB_UNROLLED for (size_t c = 0; c < Columns; ++c) {
            QB_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                store(place + (c * Vectors + v) * kLanes, sums[c][v]);
            }
        }
    }

    QB_NOINLINE static void run(const OuterSum& given) {
        const OuterSum job = given;
        size_t column = 0;
        // One narrow row has too few sums to keep the processor busy.
        if constexpr (Vectors <= kTileVectors) {
            for (; column + 2 <= job.count; column += 2) {
                tile<2>(job, column);
            }
        }
        for (; column < job.count; ++column) {
            tile<1>(job, column);
        }
    }
};

constexpr uint32_t kHalfBlock = kBlock / 2;
constexpr size_t kLineFloats = 16;

void gradient_by_inputs(const Gradient& job) {
    uint64_t live_rows[kBlock];
    for (uint32_t first = 0; first < job.input_count; first += kHalfBlock) {
        const float* const inputs = job.inputs + (first == 0 ? 0 : job.second_half);
        const uint32_t count = std::min(kHalfBlock, job.input_count - first);
        find_live_rows(inputs, job.input_offsets, job.rows, count, live_rows);
        for_width<OuterSums>(
            job.width,
            OuterSum{inputs, job.input_offsets, live_rows, job.output_deltas, job.output_offsets,
                     kHalfBlock, job.gradient + size_t{first} * job.width, count, job.starts});
    }
}

void gradient_by_outputs(const Gradient& given) {
    const Gradient job = given;
    const uint32_t pitch = whole_vectors(job.input_count);
    alignas(64) float transposed[kPanel * kBlock];
    // Rows are about to be read in no order that the processor could guess.
    for (size_t row = 0; job.cold && row < job.rows; ++row) {
        const float* const inputs = job.inputs + job.input_offsets[row];
        for (size_t line = 0; line < kHalfBlock; line += kLineFloats) {
            QB_PREFETCH(inputs + line);
            QB_PREFETCH(inputs + job.second_half + line);
        }
        for (size_t line = 0; line < job.width; line += kLineFloats) {
            QB_PREFETCH(job.output_deltas + job.output_offsets[row] + line);
        }
    }
    for_width<OuterSums>(pitch,
                         OuterSum{job.output_deltas, job.output_offsets, job.live_rows, job.inputs,
                                  job.input_offsets, job.second_half, transposed, job.width, true});
    for (size_t input = 0; input < pitch; input += kLanes) {
        for (size_t output = 0; output < job.width; output += kLanes) {
            Float8 rows[kLanes];
            load_transposed(transposed + output * pitch + input, pitch, rows);
            QB_UNROLLED for (size_t i = 0; i < kLanes; ++i) {
                float* const place = job.gradient + (input + i) * job.width + output;
                if (input + i < job.input_count) {
                    store(place, job.starts ? rows[i] : add(load(place), rows[i]));
                }
            }
        }
    }
}

// Skips the zeros of whichever side saves more. The choice depends on the numbers alone.
void gradient(const Gradient& job) {
    constexpr uint32_t kSampleStep = 8;
    uint32_t live_inputs = 0;
    for (uint32_t row = 0; row < job.rows; row += kSampleStep) {
        live_inputs +=
            kSampleStep *
            bit_count(marks_from(job.input_marks, job.first_input + job.input_offsets[row]) &
                      lowest_bits(std::min(job.input_count, kHalfBlock)));
    }
    live_inputs = live_inputs * job.input_count / std::min(job.input_count, kHalfBlock);
    uint32_t live_deltas = 0;
    for (size_t output = 0; output < job.width; ++output) {
        live_deltas += bit_count(job.live_rows[output]);
    }
    const uint32_t by_inputs =
        live_inputs * std::max(job.width, 3 * kHalfBlock / 2) + 2 * job.rows * job.input_count;
    const uint32_t by_outputs = live_deltas * std::max(job.input_count, 3 * kHalfBlock / 2) +
                                3 * job.width * job.input_count;
    (by_inputs <= by_outputs ? gradient_by_inputs : gradient_by_outputs)(job);
}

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

constexpr NetworkKernels kKernels = {kName,        forward,       pass_back,     gradient,
                                     head_forward, head_backward, adam,          survey,
                                     add_rows,     mark,          sum_of_squares};

}  // namespace
}  // namespace qb

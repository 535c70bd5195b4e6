#include "nn/optimiser.h"

#include <cmath>

#include "base/portable_math.h"
#include "nn/kernels.h"

namespace qb {
namespace {

constexpr uint32_t kChunk = 16384;
// A weight's step takes as long as this many multiply-adds.
constexpr uint64_t kWorkPerWeight = 32;

double power(double base, uint64_t exponent) {
    return portable_exp(static_cast<double>(exponent) * portable_log(base));
}

}  // namespace

qb_status Optimiser::allocate(const Array<float>& weights) {
    for (Array<float>* const array : {&gradient, &target, &mean, &square}) {
        QB_TRY(array->assign(weights.size(), 0));
    }
    std::copy(weights.begin(), weights.end(), target.begin());
    return sums_.resize(pieces(weights.size(), kChunk));
}

void Optimiser::plan(const StepSettings& settings, bool sound) {
    double sum = 0;
    for (const float part : sums_) {
        sum += static_cast<double>(part);
    }
    const double norm = std::sqrt(sum);
    finite_ = sound && is_moderate(norm);
    if (!finite_) {
        return;
    }
    ++steps;
    const double most = settings.max_gradient_norm;
    gradient_scale_ = most != 0 && norm > most ? static_cast<float>(most / norm) : 1;
    step_size_ =
        static_cast<float>(settings.learning_rate * std::sqrt(1 - power(Adam::kBeta2, steps)) /
                           (1 - power(Adam::kBeta1, steps)));
}

void Optimiser::step(Runner& runner, const StepSettings& settings, bool sound, const float* from,
                     float* to) {
    const auto count = static_cast<uint32_t>(gradient.size());
    const uint32_t chunks = pieces(count, kChunk);
    runner.phase(chunks, 1, uint64_t{count} * 4, [&](uint32_t lane, uint32_t /*step*/) {
        const Piece chunk(lane, kChunk, count);
        sums_[lane] = network_kernels().sum_of_squares(&gradient[chunk.first], chunk.count);
    });
    runner.once([&] { plan(settings, sound); });
    runner.phase(
        finite_ ? chunks : 0, 1, count * kWorkPerWeight, [&](uint32_t lane, uint32_t /*step*/) {
            // Backwards, since the end of the gradient is still in the cache.
            const Piece chunk(chunks - 1 - lane, kChunk, count);
            network_kernels().adam({.weights = from + chunk.first,
                                    .new_weights = to + chunk.first,
                                    .gradient = &gradient[chunk.first],
                                    .mean = &mean[chunk.first],
                                    .square = &square[chunk.first],
                                    .target = &target[chunk.first],
                                    .count = chunk.count,
                                    .gradient_scale = gradient_scale_,
                                    .step_size = step_size_,
                                    .target_rate = static_cast<float>(settings.target_rate)});
        });
}

}  // namespace qb

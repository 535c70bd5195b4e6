// Epsilon-greedy and softmax: which action to take, and what the choice is worth on average.
#pragma once

#include "base/portable_math.h"
#include "base/random.h"

namespace qb {

// Fills `weights` for the allowed actions, and gives their sum.
template <class Values>
QB_INLINE double softmax_weights(const Values& values, double temperature, double* weights) {
    const double best = values.best();
    const double sharpness = 1 / temperature;
    double total = 0;
    values.for_each([&](uint32_t action, float value) QB_INLINE_LAMBDA {
        weights[action] = portable_exp((static_cast<double>(value) - best) * sharpness);
        total += weights[action];
    });
    return total;
}

template <class Values>
uint32_t softmax_choice(const Values& values, double temperature, Draw draw, double* weights) {
    const double mark = draw.fraction() * softmax_weights(values, temperature, weights);
    double passed = 0;
    uint32_t chosen = 0;
    values.for_each([&](uint32_t action, float /*value*/) QB_INLINE_LAMBDA {
        chosen = passed <= mark ? action : chosen;
        passed += weights[action];
    });
    return chosen;
}

template <class Values>
float softmax_expectation(const Values& values, double temperature, double* weights) {
    const double total = softmax_weights(values, temperature, weights);
    double sum = 0;
    values.for_each([&](uint32_t action, float value)
                        QB_INLINE_LAMBDA { sum += weights[action] * static_cast<double>(value); });
    return static_cast<float>(sum / total);
}

template <class Values>
QB_INLINE float epsilon_greedy_expectation(const Values& values, float epsilon) {
    const float mean = values.sum() / static_cast<float>(values.allowed_count());
    return values.best() + epsilon * (mean - values.best());
}

}  // namespace qb

// Adam in the form that Keras gives it, with the gradient clipped by its whole length, and the
// target weights that follow the learnt ones.
#pragma once

#include "base/array.h"
#include "nn/runner.h"

namespace qb {

struct StepSettings {
    double learning_rate = 0;
    double max_gradient_norm = 0;  // 0 for none
    double target_rate = 0;        // in this step
};

class Optimiser {
public:
    // The target starts as a copy of `weights`.
    [[nodiscard]] qb_status allocate(const Array<float>& weights);

    // Takes one step along `gradient`, unless that is not finite or the loss was not `sound`. `to`
    // may be `from`.
    void step(Runner& runner, const StepSettings& settings, bool sound, const float* from,
              float* to);
    [[nodiscard]] bool stepped() const { return finite_; }

    Array<float> gradient;
    Array<float> target;
    Array<float> mean;
    Array<float> square;
    uint64_t steps = 0;

private:
    void plan(const StepSettings& settings, bool sound);

    Array<float> sums_;
    bool finite_ = true;
    float gradient_scale_ = 0;
    float step_size_ = 0;
};

}  // namespace qb

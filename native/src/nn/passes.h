// Forward and backward passes, cut into a Runner's tasks.
#pragma once

#include "nn/network.h"
#include "nn/runner.h"

namespace qb {

// A batch of observations on its way to the stacks: the image, what each convolution makes of it,
// and last the features, which the floats follow.
class Sight {
public:
    [[nodiscard]] qb_status allocate(const Network& network, uint32_t samples, bool learns);

    [[nodiscard]] Tensor& image() { return tensors_[0]; }
    [[nodiscard]] Tensor& features() { return tensors_[layers_.size()]; }

    // Calls fill(sample), which writes that sample's inputs, just before it needs them.
    template <class Fill>
    void forward(Runner& runner, const float* weights, uint32_t samples, const Fill& fill) {
        if (layers_.empty()) {
            runner.for_each(samples, features().pitch * uint64_t{kLanes}, fill);
            return;
        }
        runner.phase(samples, steps_ + 1, samples * work_, [&](uint32_t sample, uint32_t step) {
            if (step == 0) {
                fill(sample);
            } else {
                convolve(weights, sample, step - 1);
            }
        });
    }

    // Stacks add to the features' deltas, so this comes before their backward passes.
    void clear_deltas(Runner& runner, uint32_t samples);
    void backward(Runner& runner, const float* weights, float* gradient, uint32_t samples);

private:
    void convolve(const float* weights, uint32_t sample, uint32_t step);

    Layers layers_;
    uint32_t steps_ = 0;
    uint64_t work_ = 0;
    Tensor tensors_[QB_MAX_LAYERS + 1];
};

// What a backward pass through a stack is for.
struct Wanted {
    float* gradient = nullptr;  // of the weights; optional
    // The inputs whose deltas are needed: those before `end`, from `first` on. Unless
    // `through_zeros`, they come from a ReLU.
    uint32_t first = 0;
    uint32_t end = 0;
    bool through_zeros = false;
};

// A batch on its way through one dense stack.
class Thought {
public:
    [[nodiscard]] qb_status allocate(Layers stack, uint32_t samples, bool learns);

    [[nodiscard]] Tensor& outputs() { return tensors_[layers_.size() - 1]; }

    void forward(Runner& runner, const float* weights, const Tensor& inputs, uint32_t samples);
    // Starts from the outputs' deltas.
    void backward(Runner& runner, const float* weights, Tensor& inputs, uint32_t samples,
                  Wanted wanted);

private:
    Layers layers_;
    Tensor tensors_[QB_MAX_LAYERS + 1];
    Array<uint64_t> moved_;  // for each block of samples, those with any delta
};

}  // namespace qb

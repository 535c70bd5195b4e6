// The layers of a brain: convolutions that turn an image into features, and one or more dense
// stacks that read those features and the floats after them. All weights lie in one array.
#pragma once

#include <span>

#include "base/random.h"
#include "nn/layer.h"

namespace qb {

using Layers = std::span<const Layer>;

// What a stack reads besides the image's features, and what it gives.
struct StackShape {
    uint32_t floats;
    uint32_t outputs;
};

class Network {
public:
    static constexpr uint32_t kMostStacks = 3;

    // Takes the image, convolutions and hidden layers from settled settings. Allocates nothing, so
    // that the sizes can be checked first. `loose` weights follow the layers' own.
    [[nodiscard]] qb_status shape(const qb_config& config, std::span<const StackShape> stacks,
                                  uint32_t loose);
    // Makes the layers ready for up to `samples` at once.
    [[nodiscard]] qb_status prepare(uint32_t samples);

    [[nodiscard]] Layers layers() const { return {layers_, layer_count_}; }
    [[nodiscard]] Layers convolutions() const { return layers().first(convolution_count_); }
    [[nodiscard]] Layers stack(uint32_t index) const {
        return layers().subspan(convolution_count_ + index * stack_depth_, stack_depth_);
    }

    // The place of the first float after the image's features.
    [[nodiscard]] uint32_t feature_count() const { return feature_count_; }
    [[nodiscard]] uint64_t floats_per_sample() const;
    [[nodiscard]] uint64_t stored_weights() const {
        return loose_offset_ + round_up(loose_, kPanel);
    }
    [[nodiscard]] uint64_t shown_weights() const;
    [[nodiscard]] size_t loose_offset() const { return static_cast<size_t>(loose_offset_); }

    // With `unit_inputs`, the floats have a spread of about 1.
    void initialise(Random& random, bool unit_inputs, float* weights) const;

    // Between all weights as the library stores them and as the host sees them, in floats that need
    // not be aligned.
    void show(const float* stored, void* shown) const;
    void store(const void* shown, float* stored) const;

private:
    template <class Visit>
    void for_each_weight(Visit visit) const;
    [[nodiscard]] qb_status add_convolutions(const qb_config& config);
    void add_stack(const qb_config& config, uint32_t index, StackShape shape, uint64_t input_pitch);

    Layer layers_[QB_MAX_LAYERS + kMostStacks * (QB_MAX_LAYERS + 1)];
    uint32_t layer_count_ = 0;
    uint32_t convolution_count_ = 0;
    uint32_t stack_depth_ = 0;
    uint32_t feature_count_ = 0;
    uint32_t loose_ = 0;
    uint64_t loose_offset_ = 0;
};

}  // namespace qb

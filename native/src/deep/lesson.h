// One update's transitions, and the room to work out their gradient.
#pragma once

#include "deep/parts.h"
#include "nn/optimiser.h"

namespace qb {

// Equal rows, one for each transition.
template <class Number>
class Rows {
public:
    [[nodiscard]] qb_status allocate(uint32_t rows, uint32_t width) {
        width_ = width;
        return numbers_.assign(uint64_t{rows} * width, 0);
    }
    Number* operator[](size_t row) { return numbers_.data() + row * width_; }
    const Number* operator[](size_t row) const { return numbers_.data() + row * width_; }

private:
    Array<Number> numbers_;
    size_t width_ = 0;
};

struct Moments {
    Rows<uint32_t> seen;
    Rows<float> floats;  // scaled
    Rows<uint32_t> masks;
};

struct Lesson {
    // What each transition adds to the losses and statistics.
    enum Score : uint8_t { kValueLoss, kPolicyLoss, kEntropyLoss, kError, kScores };

    qb_config config{};  // as it was when the update began
    Random random;
    Moments now;
    Moments later;
    Rows<uint32_t> actions;
    Array<Drawn> drawn;  // with rewards in units of the reward scale
    Rows<float> noise;   // SAC's: for the action now, and then for the later one
    Rows<float> scores;
    Array<float> targets;
    Sight sight;
    Thought thoughts[Network::kMostStacks];
    Optimiser optimiser;

    [[nodiscard]] uint32_t size() const { return config.batch; }

    // Puts the moments through the convolutions.
    void look(Runner& runner, const DeepParts& parts, const Moments& moments,
              const float* weights) {
        sight.forward(runner, weights, size(), [&](uint32_t sample) {
            parts.senses.present(moments.seen[sample], moments.floats[sample],
                                 parts.scaling.exposure(), parts.network.feature_count(), sight,
                                 sample);
        });
    }

    void think(Runner& runner, uint32_t stack, const float* weights) {
        thoughts[stack].forward(runner, weights, sight.features(), size());
    }
};

}  // namespace qb

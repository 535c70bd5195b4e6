// Gradient steps: draw transitions, differentiate, move the weights. A step can pause anywhere, and
// the brain's lock is needed only to begin, to copy transitions and to hand over the new weights.
#pragma once

#include "base/lock.h"
#include "deep/lesson.h"

namespace qb {

// The most that the tensors of one update may take, in bytes.
inline constexpr uint64_t kMostWorkspace = uint64_t{4} << 30;

class Learner {
public:
    enum class Outcome : uint8_t { kLearnt, kPaused, kIdle };

    [[nodiscard]] qb_status create(DeepParts& parts, ThreadPool& pool);

    [[nodiscard]] Runner& runner() { return runner_; }
    [[nodiscard]] Lesson& lesson() { return lesson_; }
    [[nodiscard]] bool has_a_lesson() const { return has_a_lesson_; }
    [[nodiscard]] const float* losses() const { return scores_; }

    // Begins or carries on one update. `brain_lock` is null if the caller holds it.
    Outcome advance(Lock* brain_lock);

    void write(Writer& writer) const;
    [[nodiscard]] qb_status read(Reader& reader);

private:
    static constexpr uint32_t kMostAtOnce = 32;

    void begin(bool in_place);
    void rescale_values(float factor);
    void draw(Piece samples);
    void finish();
    [[nodiscard]] bool has_earned_a_move() const;
    [[nodiscard]] bool target_is_due() const;

    DeepParts* parts_ = nullptr;
    Runner runner_;
    Lesson lesson_;
    // Unless the brain is locked throughout, new weights go here, while agents use the old ones.
    Array<float> spare_weights_;
    bool in_place_ = false;
    bool idle_ = false;
    bool has_a_lesson_ = false;
    bool moves_target_ = false;
    uint32_t since_move_ = 0;  // updates
    uint64_t moves_ = 0;       // those that new steps have paid for
    StepSettings step_;
    float scores_[Lesson::kScores] = {};
};

void write_weights(Writer& writer, const Network& network, const Array<float>& weights);
// `weights` has its size, and zeros for padding, already.
[[nodiscard]] qb_status read_weights(Reader& reader, const Network& network, Array<float>& weights,
                                     float most);

}  // namespace qb

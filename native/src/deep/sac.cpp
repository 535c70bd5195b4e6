#include "deep/sac.h"

#include "base/cpu.h"

namespace qb::sac {
namespace {

constexpr uint32_t kActor = 0;
constexpr uint32_t kCritics[] = {1, 2};
constexpr float kLeastLogSpread = -10;
constexpr float kMostLogSpread = 2;
constexpr double kHalfLogTwoPi = 0.9189385332046727;

// exp and log are long chains, which go several times faster side by side, in loops of their own.
constexpr uint32_t kAtOnce = 64;
static_assert(kAtOnce >= QB_MAX_BRANCHES);

// Marsaglia's polar method, which needs no sine.
void draw_normals(Random& random, float* normals, uint32_t count) {
    for (uint32_t first = 0; first < count; first += 2 * kAtOnce) {
        const uint32_t wanted = std::min(2 * kAtOnce, count - first);
        const uint32_t pairs = (wanted + 1) / 2;
        double x[kAtOnce];
        double y[kAtOnce];
        for (uint32_t i = 0; i < pairs;) {
            const Draw draw = random.draw();
            x[i] = (draw.high() + 0.5) * 0x1p-31 - 1;
            y[i] = (static_cast<uint32_t>(draw.bits) + 0.5) * 0x1p-31 - 1;
            i += x[i] * x[i] + y[i] * y[i] < 1 ? 1 : 0;
        }
        float drawn[2 * kAtOnce];
        run_with_best_instructions([&]() QB_INLINE_LAMBDA {
            for (size_t i = 0; i < pairs; ++i) {
                const double square = x[i] * x[i] + y[i] * y[i];
                const double factor = std::sqrt(-2 * portable_log(square) / square);
                drawn[2 * i] = static_cast<float>(x[i] * factor);
                drawn[2 * i + 1] = static_cast<float>(y[i] * factor);
            }
        });
        std::copy_n(drawn, wanted, normals + first);
    }
}

// Controls, each tanh(mean + spread * noise).
struct Squashed {
    size_t count = 0;
    double mean[kAtOnce];
    double log_spread[kAtOnce];
    double noise[kAtOnce];
    double deviation[kAtOnce];  // spread * noise
    double action[kAtOnce];
    double log_chance[kAtOnce];

    void add(const float* outputs, const float* normals, uint32_t controls) {
        for (uint32_t i = 0; i < controls; ++i, ++count) {
            mean[count] = outputs[i];
            // In this order, so that a NaN from overflow becomes a number.
            log_spread[count] =
                std::min(kMostLogSpread, std::max(kLeastLogSpread, outputs[controls + i]));
            noise[count] = normals[i];
        }
    }

    void work_out() {
        run_with_best_instructions([this]() QB_INLINE_LAMBDA {
            const size_t total = count;
            double unbounded[kAtOnce];
            double exponent[kAtOnce];
            for (size_t i = 0; i < total; ++i) {
                deviation[i] = unchecked_exp(log_spread[i]) * noise[i];
            }
            for (size_t i = 0; i < total; ++i) {
                unbounded[i] = std::min(1e30, std::max(-1e30, mean[i] + deviation[i]));
                exponent[i] = std::max(-2 * std::fabs(unbounded[i]), kLeastExponent);
            }
            for (size_t i = 0; i < total; ++i) {
                const double tail = unchecked_exp(exponent[i]);
                action[i] = std::copysign((1 - tail) / (1 + tail), unbounded[i]);
                // The logarithm of 1 - action^2, which stays exact where the action rounds to 1.
                const double log_slope =
                    2 * (kLn2 - std::fabs(unbounded[i]) - portable_log(1 + tail));
                log_chance[i] =
                    -0.5 * noise[i] * noise[i] - log_spread[i] - kHalfLogTwoPi - log_slope;
            }
        });
    }
};

class Update {
public:
    Update(Runner& runner, const DeepParts& parts, Lesson& lesson)
        : runner_(runner),
          parts_(parts),
          lesson_(lesson),
          features_(lesson.sight.features()),
          size_(lesson.size()),
          controls_(parts.actions.branches()),
          first_control_(parts.network.feature_count() + parts.senses.float_inputs()),
          share_(1 / static_cast<float>(size_)),
          entropy_weight_(static_cast<float>(entropy_weight(parts))) {}

    void run() {
        const float* const learnt = parts_.weights.data();
        float* const gradient = lesson_.optimiser.gradient.data();
        runner_.phase(1, pieces(size_, kBlock), 0, [&](uint32_t /*lane*/, uint32_t step) {
            const Piece rows(step, kBlock, size_);
            draw_normals(lesson_.random, lesson_.noise[rows.first], rows.count * 2 * controls_);
        });

        lesson_.look(runner_, parts_, lesson_.later, learnt);
        try_the_actor(controls_);
        ask_the_critics(lesson_.optimiser.target.data());
        for_each_sample(&Update::aim);

        lesson_.look(runner_, parts_, lesson_.now, learnt);
        for_each_sample(&Update::present_action_taken);
        ask_the_critics(learnt);
        for_each_sample(&Update::score_critics);
        clear_deltas(runner_, features_, size_);
        back_through_the_critics({gradient, 0, parts_.network.feature_count()});
        lesson_.sight.backward(runner_, learnt, gradient, size_);

        try_the_actor(0);
        ask_the_critics(learnt);
        for_each_sample(&Update::follow_the_lower_critic);
        back_through_the_critics({nullptr, first_control_, first_control_ + controls_, true});
        for_each_sample(&Update::score_actor);
        lesson_.thoughts[kActor].backward(runner_, learnt, features_, size_, {gradient});
        runner_.once([&] { gradient[parts_.network.loose_offset()] = score_entropy_weight(); });
    }

private:
    template <class Visit>
    void for_each_sample(Visit visit) {
        runner_.for_each(size_, uint64_t{controls_} * 2000,
                         [&](uint32_t sample) { (this->*visit)(sample); });
    }

    // Leaves its actions as the critics' inputs, and their log chances in the lesson's targets.
    void try_the_actor(uint32_t first_noise) {
        first_noise_ = first_noise;
        lesson_.think(runner_, kActor, parts_.weights.data());
        const uint32_t group = kAtOnce / controls_;
        runner_.for_each(pieces(size_, group), uint64_t{kAtOnce} * 1000,
                         [&](uint32_t index) { present_actors_actions({index, group, size_}); });
    }

    void ask_the_critics(const float* weights) {
        runner_.for_each(size_, kPanel, [&](uint32_t sample) {
            features_.mark(sample, first_control_, controls_);
        });
        for (const uint32_t critic : kCritics) {
            lesson_.think(runner_, critic, weights);
        }
    }

    void back_through_the_critics(Wanted wanted) {
        for (const uint32_t critic : kCritics) {
            lesson_.thoughts[critic].backward(runner_, parts_.weights.data(), features_, size_,
                                              wanted);
        }
    }

    [[nodiscard]] float verdict(uint32_t critic, uint32_t sample) const {
        return *lesson_.thoughts[critic].outputs().row(sample);
    }

    [[nodiscard]] float lower_verdict(uint32_t sample) const {
        return std::min(verdict(kCritics[0], sample), verdict(kCritics[1], sample));
    }

    // The deviations wait in the actor's deltas for score_actor.
    void present_actors_actions(Piece samples) {
        Tensor& actor = lesson_.thoughts[kActor].outputs();
        Squashed squashed;
        for (uint32_t sample = samples.first; sample < samples.end(); ++sample) {
            squashed.add(actor.row(sample), lesson_.noise[sample] + first_noise_, controls_);
        }
        squashed.work_out();
        for (uint32_t sample = samples.first, place = 0; sample < samples.end(); ++sample) {
            double log_chance = 0;
            for (uint32_t i = 0; i < controls_; ++i, ++place) {
                features_.row(sample)[first_control_ + i] =
                    static_cast<float>(squashed.action[place]);
                actor.deltas_of(sample)[controls_ + i] =
                    static_cast<float>(squashed.deviation[place]);
                log_chance += squashed.log_chance[place];
            }
            lesson_.targets[sample] = static_cast<float>(log_chance);
        }
    }

    void present_action_taken(uint32_t sample) {
        std::memcpy(features_.row(sample) + first_control_, lesson_.actions[sample],
                    controls_ * sizeof(float));
    }

    void aim(uint32_t sample) {
        const Drawn& drawn = lesson_.drawn[sample];
        const float worth = lower_verdict(sample) - entropy_weight_ * lesson_.targets[sample];
        lesson_.targets[sample] = drawn.reward + (drawn.discount != 0 ? drawn.discount * worth : 0);
    }

    void score_critics(uint32_t sample) {
        float* const scores = lesson_.scores[sample];
        scores[Lesson::kValueLoss] = scores[Lesson::kError] = 0;
        for (const uint32_t critic : kCritics) {
            const float error = verdict(critic, sample) - lesson_.targets[sample];
            *lesson_.thoughts[critic].outputs().deltas_of(sample) = error * share_;
            scores[Lesson::kValueLoss] += error * error / 2;
            scores[Lesson::kError] += std::fabs(error) / 2;
        }
    }

    void follow_the_lower_critic(uint32_t sample) {
        const bool first = verdict(kCritics[0], sample) <= verdict(kCritics[1], sample);
        for (const uint32_t critic : kCritics) {
            *lesson_.thoughts[critic].outputs().deltas_of(sample) =
                (critic == kCritics[0]) == first ? -share_ : 0;
        }
    }

    void score_actor(uint32_t sample) {
        Tensor& actor = lesson_.thoughts[kActor].outputs();
        float* const deltas = actor.deltas_of(sample);
        const float entropy_share = entropy_weight_ * share_;
        for (uint32_t i = 0; i < controls_; ++i) {
            const float action = features_.row(sample)[first_control_ + i];
            const float log_spread = actor.row(sample)[controls_ + i];
            deltas[i] = features_.deltas_of(sample)[first_control_ + i] * (1 - action * action) +
                        2 * action * entropy_share;
            const bool free = log_spread >= kLeastLogSpread && log_spread <= kMostLogSpread;
            deltas[controls_ + i] = free ? deltas[i] * deltas[controls_ + i] - entropy_share : 0;
        }
        lesson_.scores[sample][Lesson::kPolicyLoss] =
            entropy_weight_ * lesson_.targets[sample] - lower_verdict(sample);
    }

    // The entropy aimed at is minus one for each control.
    float score_entropy_weight() {
        float sum = 0;
        for (uint32_t sample = 0; sample < size_; ++sample) {
            const float excess = static_cast<float>(controls_) - lesson_.targets[sample];
            lesson_.scores[sample][Lesson::kEntropyLoss] =
                parts_.weights[parts_.network.loose_offset()] * excess;
            sum += excess;
        }
        return sum * share_;
    }

    Runner& runner_;
    const DeepParts& parts_;
    Lesson& lesson_;
    Tensor& features_;
    uint32_t size_;
    uint32_t controls_;
    uint32_t first_control_;
    uint32_t first_noise_ = 0;
    float share_;
    float entropy_weight_;
};

}  // namespace

qb_status shape(DeepParts& parts) {
    const uint32_t floats = parts.senses.float_inputs();
    const uint32_t controls = parts.actions.branches();
    const StackShape stacks[] = {
        {floats, 2 * controls}, {floats + controls, 1}, {floats + controls, 1}};
    return parts.network.shape(parts.config, stacks, 1);
}

double entropy_weight(const DeepParts& parts) {
    return portable_exp(
        std::clamp(static_cast<double>(parts.weights[parts.network.loose_offset()]), -50.0, 50.0));
}

void choose(const DeepParts& parts, const Choosing& choosing, const float* outputs,
            uint32_t* action) {
    const uint32_t controls = parts.actions.branches();
    float noise[QB_MAX_BRANCHES] = {};
    if (choosing.exploration != 0) {
        Random random{choosing.draw.bits};
        draw_normals(random, noise, controls);
    }
    Squashed squashed;
    squashed.add(outputs, noise, controls);
    squashed.work_out();
    for (uint32_t i = 0; i < controls; ++i) {
        action[i] = std::bit_cast<uint32_t>(static_cast<float>(squashed.action[i]));
    }
}

void differentiate(Runner& runner, const DeepParts& parts, Lesson& lesson) {
    Update(runner, parts, lesson).run();
}

}  // namespace qb::sac

// Value and policy iteration for gamma below 1.
//
// After one backup of all states at once, the true values lie within gamma / (1 - gamma) times the
// least and the greatest change (MacQueen's bounds). Where play mixes quickly, those two close in
// long before the values stop moving, so such sweeps come first. Where they close no faster than
// the discount, as on a grid, sweeps in place take over, which carry news across the map in one go.
#include <cmath>

#include "planning/solver.h"

namespace qb {
namespace {

struct Changes {
    double least = std::numeric_limits<double>::infinity();
    double most = -std::numeric_limits<double>::infinity();

    void include(double change) {
        least = std::min(least, change);
        most = std::max(most, change);
    }
    [[nodiscard]] double spread() const { return most - least; }
    [[nodiscard]] double largest() const { return std::max(-least, most); }
};

class DiscountedSolver {
public:
    explicit DiscountedSolver(Solving& run)
        : run_(run), model_(run.model), gamma_(run.solver.gamma), horizon_(gamma_ / (1 - gamma_)) {}

    qb_status solve() {
        QB_TRY(next_values_.assign(run_.values.size(), 0));
        while (true) {
            QB_TRY(run_.count_sweep());
            const Changes changes = improve();
            // Rounding puts a floor under the spread that can be reached.
            const double noise = kRoundingShare * largest_value_;
            goal_ = std::max(2 * run_.solver.tolerance / std::max(horizon_, 1e-300) - 2 * noise,
                             2 * noise);
            if (changes.spread() <= goal_) {
                shift(horizon_ * (changes.least + changes.most) / 2);
                run_.solver.error_bound = horizon_ * (changes.spread() / 2 + noise);
                return QB_OK;
            }
            QB_TRY(advance(changes));
        }
    }

private:
    // Exact values of a policy that is about to change would be wasted.
    static constexpr double kEvaluationShare = 0.02;
    static constexpr uint32_t kMostEvaluations = 50;
    static constexpr uint32_t kSlowSweeps = 4;

    [[nodiscard]] bool mixes_slowly() const { return slow_sweeps_ >= kSlowSweeps; }

    [[nodiscard]] Changes no_changes() const {
        return model_.ends || model_.next.empty() ? Changes{0, 0} : Changes{};
    }

    qb_status advance(const Changes& changes) {
        const qb_method method = run_.solver.method;
        if (!mixes_slowly()) {
            Changes latest = changes;
            if (method == QB_VALUE_ITERATION || model_.actions == 1) {
                note_pace(changes.spread());
            } else {
                QB_TRY(evaluate_at_once(latest));
            }
            if (!mixes_slowly()) {
                return QB_OK;
            }
            shift(horizon_ * latest.least);  // in place, values settle fastest from below
        }
        const bool follows_policy = method == QB_POLICY_ITERATION;
        const double wanted =
            follows_policy ? std::max(goal_ / 2, changes.largest() * kEvaluationShare) : goal_ / 2;
        // A check now and then keeps the goal in step with the size of the values.
        for (uint32_t sweep = 0; sweep < kMostEvaluations; ++sweep) {
            QB_TRY(run_.count_sweep());
            if (settle_in_place(follows_policy) <= wanted) {
                break;
            }
        }
        return QB_OK;
    }

    void note_pace(double spread) {
        slow_sweeps_ = spread > last_spread_ * gamma_ * gamma_ ? slow_sweeps_ + 1 : 0;
        last_spread_ = spread;
    }

    void shift(double amount) {
        for (uint32_t state = 0; state < model_.states; ++state) {
            run_.values[state] += model_.is_live(state) ? amount : 0;
        }
    }

    // Backs up all states at once, and makes the policy greedy.
    Changes improve() {
        Changes changes = no_changes();
        double largest = 0;
        const double* const values = run_.values.data();
        for (uint32_t state = 0; state < model_.states; ++state) {
            if (model_.is_live(state)) {
                const Choice best = best_choice(model_, state, gamma_, values);
                next_values_[state] = best.value;
                run_.policy[state] = best.action;
                changes.include(best.value - values[state]);
                largest = std::max(largest, std::fabs(best.value));
            }
        }
        largest_value_ = largest;
        run_.values.swap(next_values_);
        return changes;
    }

    // Copies the policy's transitions together, so that its sweeps read no others.
    qb_status gather_policy() {
        chain_.states = model_.states;
        chain_.actions = 1;
        QB_TRY(chain_.first.resize(uint64_t{model_.states} + 1));
        QB_TRY(chain_.expected_reward.resize(model_.states));
        const auto pair_of = [this](uint32_t state) {
            return model_.pair(state, static_cast<uint32_t>(std::max(run_.policy[state], 0)));
        };
        chain_.first[0] = 0;
        for (uint32_t state = 0; state < model_.states; ++state) {
            const size_t pair = pair_of(state);
            chain_.first[state + 1] =
                chain_.first[state] + model_.first[pair + 1] - model_.first[pair];
            chain_.expected_reward[state] = model_.expected_reward[pair];
        }
        QB_TRY(chain_.next.resize(chain_.first[model_.states]));
        QB_TRY(chain_.probability.resize(chain_.first[model_.states]));
        for (uint32_t state = 0; state < model_.states; ++state) {
            uint32_t from = model_.first[pair_of(state)];
            for (uint32_t to = chain_.first[state], end = chain_.first[state + 1]; to < end;
                 ++to, ++from) {
                chain_.next[to] = model_.next[from];
                chain_.probability[to] = model_.probability[from];
            }
        }
        return QB_OK;
    }

    qb_status evaluate_at_once(Changes& changes) {
        QB_TRY(gather_policy());
        last_spread_ = changes.spread();
        const double wanted = std::max(goal_ / 2, changes.spread() * kEvaluationShare);
        for (uint32_t sweep = 0;
             sweep < kMostEvaluations && changes.spread() > wanted && !mixes_slowly(); ++sweep) {
            QB_TRY(run_.count_sweep());
            Changes made = no_changes();
            const double* const values = run_.values.data();
            for (uint32_t state = 0; state < model_.states; ++state) {
                next_values_[state] = look_ahead(chain_, state, gamma_, values);
                if (chain_.allows(state)) {
                    made.include(next_values_[state] - values[state]);
                }
            }
            run_.values.swap(next_values_);
            changes = made;
            note_pace(changes.spread());
        }
        return QB_OK;
    }

    // Gives the largest change.
    double settle_in_place(bool follows_policy) {
        double* const values = run_.values.data();
        double largest = 0;
        sweep_in_place(run_, [&](uint32_t state) QB_INLINE_LAMBDA {
            const double value =
                follows_policy
                    ? look_ahead(model_,
                                 model_.pair(state, static_cast<uint32_t>(run_.policy[state])),
                                 gamma_, values)
                    : best_choice(model_, state, gamma_, values).value;
            largest = std::max(largest, std::fabs(value - values[state]));
            values[state] = value;
        });
        return largest;
    }

    Solving& run_;
    const Model& model_;
    double gamma_;
    double horizon_;
    double goal_ = 0;  // the spread of changes at which the values are good enough
    double largest_value_ = 0;
    double last_spread_ = std::numeric_limits<double>::infinity();
    uint32_t slow_sweeps_ = 0;
    Array<double> next_values_;
    Model chain_;
};

}  // namespace

qb_status solve_discounted(Solving& run) { return DiscountedSolver(run).solve(); }

}  // namespace qb

#include "nn/passes.h"

namespace qb {
namespace {

// The kernels take rows three at a time.
constexpr uint32_t kRowUnit = 3;

uint32_t rows_per_task(uint64_t work_per_row) {
    return static_cast<uint32_t>(round_up(items_per_task(work_per_row), kRowUnit));
}

// All of a layer's inputs, for `rows` and the outputs of `panel`.
Forward forward_job(const Layer& layer, const float* weights, const Tensor& before, Tensor& after,
                    Piece rows, Piece panel) {
    const float* const start = weights + layer.panel_offset(panel.first);
    return {.inputs = before.values.data(),
            .input_marks = before.marks.data(),
            .input_offsets = &layer.input_offsets[rows.first],
            .outputs = &after.values[panel.first],
            .output_marks = &after.marks[panel.first / kLanes],
            .output_offsets = &layer.output_offsets[rows.first],
            .weights = start,
            .biases = start + layer.inputs() * panel.count,
            .rows = rows.count,
            .width = panel.count,
            .first_input = 0,
            .runs = layer.runs,
            .run_length = layer.run_length,
            .run_pitch = layer.run_pitch};
}

uint32_t positions_per_task(const Layer& layer) {
    return rows_per_task(layer.inputs() * layer.width);
}

void dense_forward(Runner& runner, const Layer& layer, const float* weights, const Tensor& before,
                   Tensor& after, uint32_t samples) {
    // So many inputs at a time that their weights stay in the cache from one row to the next.
    const uint32_t kInputs = g_chunk;
    const uint32_t chunks = pieces(layer.run_length, kInputs);
    const uint32_t panels = pieces(layer.width, kPanel);
    const uint32_t group = rows_per_task(uint64_t{kInputs} * kPanel);
    const auto task = [&](uint32_t lane, uint32_t step) {
        const Piece panel(lane % panels, kPanel, layer.width);
        const Piece inputs(step, kInputs, layer.run_length);
        Forward job =
            forward_job(layer, weights, before, after, {lane / panels, group, samples}, panel);
        job.weights += size_t{inputs.first} * panel.count;
        job.first_input = inputs.first;
        job.run_length = inputs.count;
        job.biases = step == 0 ? job.biases : nullptr;
        job.output_marks = step + 1 == chunks ? job.output_marks : nullptr;
        network_kernels().forward(job);
    };
    runner.phase(panels * pieces(samples, group), chunks, samples * layer.work(), task);
}

// One backward pass through a layer with a ReLU.
class LayerBackward {
public:
    LayerBackward(const Layer& layer, const float* weights, Tensor& before, const Tensor& after,
                  Wanted wanted, const uint64_t* moved)
        : layer_(layer),
          weights_(weights),
          before_(before),
          after_(after),
          wanted_(wanted),
          moved_(moved) {}

    // A lane owns some inputs' gradients and deltas, and takes the rows a block at a time. In a
    // convolution, taps overlap in the deltas, so there a lane owns some channels at every tap.
    void run(Runner& runner, uint32_t samples) const {
        constexpr uint32_t kChannels = 16;
        constexpr uint32_t kOutputs = 8 * kPanel;
        const uint32_t rows = samples * layer_.positions;
        const uint32_t groups = pieces(layer_.width, kOutputs);
        const bool by_channel = layer_.shown.kernel != 0 && wanted_.end != 0;
        const uint32_t per_run = pieces(layer_.run_length, kBlock);
        const uint32_t input_lanes =
            by_channel ? pieces(layer_.channel_pitch, kChannels) : layer_.runs * per_run;
        const auto task = [&](uint32_t lane, uint32_t step) {
            const Piece block(step / groups, kBlock, rows);
            const Piece outputs(step % groups, kOutputs, layer_.width);
            if (lane == input_lanes) {
                add_to_biases(block, outputs);
            } else if (by_channel) {
                const Piece channels(lane, kChannels, layer_.channel_pitch);
                for (uint32_t tap = 0; tap < layer_.groups; ++tap) {
                    visit(block, outputs, tap / layer_.runs,
                          tap % layer_.runs * layer_.channel_pitch + channels.first, channels.count,
                          true);
                }
            } else {
                visit_run(block, outputs, lane / per_run,
                          {lane % per_run, kBlock, layer_.run_length});
            }
        };
        runner.phase(input_lanes + (wanted_.gradient != nullptr ? 1 : 0),
                     pieces(rows, kBlock) * groups, samples * layer_.work(), task);
    }

private:
    void visit_run(Piece block, Piece outputs, uint32_t run, Piece inputs) const {
        const uint32_t first = std::clamp(wanted_.first, inputs.first, inputs.end());
        const uint32_t end = std::clamp(wanted_.end, first, inputs.end());
        visit(block, outputs, run, inputs.first, first - inputs.first, false);
        visit(block, outputs, run, first, end - first, true);
        visit(block, outputs, run, end, inputs.end() - end, false);
    }

    void visit(Piece block, Piece outputs, uint32_t run, uint32_t first, uint32_t count,
               bool deltas) const {
        if (count == 0 || (!deltas && wanted_.gradient == nullptr)) {
            return;
        }
        const NetworkKernels& kernels = network_kernels();
        const size_t place = size_t{run} * layer_.run_pitch + first;
        const uint32_t* const offsets = &layer_.input_offsets[block.first];
        uint64_t active[kBlock];
        if (deltas && wanted_.through_zeros) {
            std::fill_n(active, count, ~uint64_t{0});
        } else {
            kernels.find_active(&before_.values[place], offsets, block.count, count, active);
        }
        for (uint32_t i = 0; moved_ != nullptr && i < count; ++i) {
            active[i] &= moved_[block.first / kBlock];
        }
        for (uint32_t column = outputs.first; column < outputs.end(); column += kPanel) {
            const uint32_t width = std::min(kPanel, layer_.width - column);
            const auto start = static_cast<size_t>(
                layer_.panel_offset(column) + (uint64_t{run} * layer_.run_length + first) * width);
            kernels.backward(
                {.inputs = &before_.values[place],
                 .input_deltas = deltas ? &before_.deltas[place] : nullptr,
                 .input_offsets = offsets,
                 .output_deltas = &after_.deltas[column],
                 .output_offsets = &layer_.output_offsets[block.first],
                 .active = active,
                 .weights = weights_ + start,
                 .gradient = wanted_.gradient != nullptr ? wanted_.gradient + start : nullptr,
                 .input_count = count,
                 .width = width,
                 .starts = block.first == 0});
        }
    }

    void add_to_biases(Piece block, Piece outputs) const {
        for (uint32_t column = outputs.first; column < outputs.end(); column += kPanel) {
            const uint32_t width = std::min(kPanel, layer_.width - column);
            float* const sums =
                wanted_.gradient + layer_.panel_offset(column) + layer_.inputs() * width;
            if (block.first == 0) {
                std::fill_n(sums, width, 0.0F);
            }
            network_kernels().add_rows(&after_.deltas[column], &layer_.output_offsets[block.first],
                                       block.count, width, sums);
        }
    }

    const Layer& layer_;
    const float* weights_;
    Tensor& before_;
    const Tensor& after_;
    Wanted wanted_;
    const uint64_t* moved_;
};

Head head_job(const Layer& layer, const float* weights, const Tensor& before, Tensor& after,
              Piece rows) {
    return {.inputs = before.row(rows.first),
            .input_deltas = nullptr,
            .outputs = after.row(rows.first),
            .output_deltas = nullptr,
            .weights = weights + layer.offset,
            .biases = weights + layer.head_biases(),
            .gradient = nullptr,
            .input_pitch = before.pitch,
            .output_pitch = after.pitch,
            .rows = rows.count,
            .input_count = layer.run_length,
            .output_count = layer.shown.outputs,
            .weight_pitch = layer.run_length};
}

void head_backward(Runner& runner, const Layer& layer, const float* weights, Tensor& before,
                   Tensor& after, uint32_t samples, float* gradient) {
    const uint32_t group = items_per_task(uint64_t{4} * kPanel * layer.width);
    const auto task = [&](uint32_t lane, uint32_t step) {
        const Piece inputs(lane, kPanel, layer.run_length);
        const Piece rows(step, group, samples);
        Head job = head_job(layer, weights, before, after, rows);
        job.inputs += inputs.first;
        job.input_deltas = before.deltas_of(rows.first) + inputs.first;
        job.output_deltas = after.deltas_of(rows.first);
        job.weights += inputs.first;
        job.input_count = inputs.count;
        if (gradient != nullptr) {
            job.gradient = gradient + layer.offset + inputs.first;
            for (size_t output = 0; step == 0 && output < job.output_count; ++output) {
                std::fill_n(job.gradient + output * job.weight_pitch, inputs.count, 0.0F);
            }
        }
        network_kernels().head_backward(job);
    };
    runner.phase(pieces(layer.run_length, kPanel), pieces(samples, group), samples * layer.work(),
                 task);
    if (gradient != nullptr) {
        runner.for_each(pieces(layer.width, kPanel), uint64_t{samples} * kPanel,
                        [&](uint32_t index) {
                            const Piece outputs(index, kPanel, layer.width);
                            float* const sums = gradient + layer.head_biases() + outputs.first;
                            std::fill_n(sums, outputs.count, 0.0F);
                            network_kernels().add_rows(&after.deltas[outputs.first],
                                                       layer.output_offsets.data(), samples,
                                                       outputs.count, sums);
                        });
    }
}

void clear_deltas_of(Runner& runner, Tensor& tensor, uint32_t samples) {
    const uint64_t work = uint64_t{tensor.pitch} * kLanes;
    const uint32_t group = items_per_task(work);
    runner.phase(pieces(samples, group), 1, samples * work, [&](uint32_t lane, uint32_t /*step*/) {
        const Piece rows(lane, group, samples);
        std::fill_n(tensor.deltas_of(rows.first), size_t{rows.count} * tensor.pitch, 0.0F);
    });
}

}  // namespace

qb_status Sight::allocate(const Network& network, uint32_t samples, bool learns) {
    layers_ = network.convolutions();
    for (size_t i = 0; i < layers_.size(); ++i) {
        QB_TRY(tensors_[i].allocate(samples, layers_[i].input_pitch, learns && i != 0));
        steps_ += pieces(layers_[i].positions, positions_per_task(layers_[i]));
        work_ += layers_[i].work();
    }
    return features().allocate(samples, network.stack(0).front().input_pitch, learns);
}

void Sight::convolve(const float* weights, uint32_t sample, uint32_t step) {
    for (size_t i = 0;; ++i) {
        const Layer& layer = layers_[i];
        const uint32_t group = positions_per_task(layer);
        if (const uint32_t steps = pieces(layer.positions, group); step >= steps) {
            step -= steps;
            continue;
        }
        Piece rows(step, group, layer.positions);
        rows.first += sample * layer.positions;
        for (uint32_t panel = 0; panel * kPanel < layer.width; ++panel) {
            network_kernels().forward(forward_job(layer, weights, tensors_[i], tensors_[i + 1],
                                                  rows, {panel, kPanel, layer.width}));
        }
        return;
    }
}

void Sight::clear_deltas(Runner& runner, uint32_t samples) {
    clear_deltas_of(runner, features(), samples);
}

void Sight::backward(Runner& runner, const float* weights, float* gradient, uint32_t samples) {
    for (size_t i = layers_.size(); i-- > 0;) {
        if (i != 0) {
            clear_deltas_of(runner, tensors_[i], samples);
        }
        const Wanted wanted{gradient, 0, i != 0 ? layers_[i].run_length : 0};
        LayerBackward(layers_[i], weights, tensors_[i], tensors_[i + 1], wanted, nullptr)
            .run(runner, samples);
    }
}

qb_status Thought::allocate(Layers stack, uint32_t samples, bool learns) {
    layers_ = stack;
    for (size_t i = 0; i < stack.size(); ++i) {
        QB_TRY(tensors_[i].allocate(samples, stack[i].output_pitch, learns));
    }
    return moved_.resize(pieces(samples, kBlock));
}

void Thought::forward(Runner& runner, const float* weights, const Tensor& inputs,
                      uint32_t samples) {
    const size_t last = layers_.size() - 1;
    for (size_t i = 0; i < last; ++i) {
        dense_forward(runner, layers_[i], weights, i == 0 ? inputs : tensors_[i - 1], tensors_[i],
                      samples);
    }
    const Layer& head = layers_[last];
    const uint32_t group = items_per_task(head.work());
    runner.phase(
        pieces(samples, group), 1, samples * head.work(), [&](uint32_t lane, uint32_t /*step*/) {
            network_kernels().head_forward(
                head_job(head, weights, tensors_[last - 1], outputs(), {lane, group, samples}));
        });
}

void Thought::backward(Runner& runner, const float* weights, Tensor& inputs, uint32_t samples,
                       Wanted wanted) {
    const size_t last = layers_.size() - 1;
    runner.once([&] {
        std::fill(moved_.begin(), moved_.end(), 0);
        for (uint32_t sample = 0; sample < samples; ++sample) {
            const float* const deltas = outputs().deltas_of(sample);
            // With many outputs, looking would cost more than it could save.
            const bool moved = layers_[last].shown.outputs > 1 || *deltas != 0;
            moved_[sample / kBlock] |= static_cast<uint64_t>(moved) << (sample % kBlock);
        }
    });
    head_backward(runner, layers_[last], weights, tensors_[last - 1], outputs(), samples,
                  wanted.gradient);
    for (size_t i = last - 1; i > 0; --i) {
        clear_deltas_of(runner, tensors_[i - 1], samples);
        const Wanted all{wanted.gradient, 0, layers_[i].run_length};
        LayerBackward(layers_[i], weights, tensors_[i - 1], tensors_[i], all, moved_.data())
            .run(runner, samples);
    }
    LayerBackward(layers_[0], weights, inputs, tensors_[0], wanted, moved_.data())
        .run(runner, samples);
}

}  // namespace qb

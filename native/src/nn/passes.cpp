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
            .weights_left = static_cast<size_t>((layer.width - panel.first) * (layer.inputs() + 1)),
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
    constexpr uint32_t kInputs = 512;
    const uint32_t chunks = pieces(layer.run_length, kInputs);
    const uint32_t panels = pieces(layer.width, kPanel);
    const uint32_t group = rows_per_task(uint64_t{std::min(kInputs, layer.run_length)} * kPanel);
    const auto task = [&](uint32_t lane, uint32_t step) {
        const Piece panel(lane % panels, kPanel, layer.width);
        const Piece inputs(step, kInputs, layer.run_length);
        Forward job =
            forward_job(layer, weights, before, after, {lane / panels, group, samples}, panel);
        job.weights += size_t{inputs.first} * panel.count;
        job.weights_left -= size_t{inputs.first} * panel.count;
        job.first_input = inputs.first;
        job.run_length = inputs.count;
        job.biases = step == 0 ? job.biases : nullptr;
        job.output_marks = step + 1 == chunks ? job.output_marks : nullptr;
        network_kernels().forward(job);
    };
    runner.phase(panels * pieces(samples, group), chunks, samples * layer.work(), task);
}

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

}  // namespace

qb_status Sight::allocate(const Network& network, uint32_t samples, bool learns) {
    layers_ = network.convolutions();
    feature_count_ = network.feature_count();
    for (size_t i = 0; i < layers_.size(); ++i) {
        QB_TRY(tensors_[i].allocate(samples, layers_[i].input_pitch, learns && i != 0));
        steps_ += pieces(layers_[i].positions, positions_per_task(layers_[i]));
        work_ += layers_[i].work();
        QB_TRY(learns ? survey_.reserve(layers_[i], samples) : QB_OK);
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

void Sight::backward(Runner& runner, const float* weights, float* gradient, uint32_t samples) {
    for (size_t i = layers_.size(); i-- > 0;) {
        if (i != 0) {
            clear_deltas(runner, tensors_[i], samples);
        }
        const Wanted wanted{gradient, 0, i != 0 ? layers_[i].run_length : 0};
        layer_backward(runner, layers_[i], weights, tensors_[i], tensors_[i + 1], samples, wanted,
                       survey_);
    }
}

qb_status Thought::allocate(Layers stack, uint32_t samples, bool learns) {
    layers_ = stack;
    for (size_t i = 0; i < stack.size(); ++i) {
        QB_TRY(tensors_[i].allocate(samples, stack[i].output_pitch, learns));
        QB_TRY(learns && !stack[i].is_head ? survey_.reserve(stack[i], samples) : QB_OK);
    }
    return QB_OK;
}

void Thought::forward(Runner& runner, const float* weights, const Tensor& inputs,
                      uint32_t samples) {
    const size_t last = layers_.size() - 1;
    for (size_t i = 0; i < last; ++i) {
        dense_forward(runner, layers_[i], weights, i == 0 ? inputs : tensors_[i - 1], tensors_[i],
                      samples);
    }
    const Layer& head = layers_[last];
    runner.for_each_piece(samples, head.work(), [&](Piece rows) {
        network_kernels().head_forward(
            head_job(head, weights, tensors_[last - 1], outputs(), rows));
    });
}

void Thought::backward(Runner& runner, const float* weights, Tensor& inputs, uint32_t samples,
                       Wanted wanted) {
    const size_t last = layers_.size() - 1;
    head_backward(runner, layers_[last], weights, tensors_[last - 1], outputs(), samples,
                  wanted.gradient);
    for (size_t i = last - 1; i > 0; --i) {
        const Wanted all{.gradient = wanted.gradient, .end = layers_[i].run_length, .alone = true};
        layer_backward(runner, layers_[i], weights, tensors_[i - 1], tensors_[i], samples, all,
                       survey_);
    }
    layer_backward(runner, layers_[0], weights, inputs, tensors_[0], samples, wanted, survey_);
}

}  // namespace qb

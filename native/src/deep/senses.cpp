#include "deep/senses.h"

#include "base/cpu.h"
#include "base/portable_math.h"
#include "brain/batch.h"

namespace qb {

void Senses::shape(const qb_config& config) {
    floats_ = config.vector_size;
    states_ = config.states;
    pixels_ = config.image_height * config.image_width;
    channels_ = config.image_channels;
    frames_ = config.frame_stack;
    resizer_.shape(config);
}

qb_status Senses::reserve(const qb_batch& batch) {
    for (size_t entry = 0; frames_ != 0 && entry < batch.count; ++entry) {
        QB_TRY(is_terminated(batch, entry) ? QB_OK : resizer_.reserve(batch.images[entry]));
    }
    return QB_OK;
}

bool Senses::observe(const qb_batch& batch, size_t entry, bool first, uint32_t* seen) {
    if (states_ != 0) {
        *seen = static_cast<uint32_t>(batch.states[entry]);
    } else if (floats_ != 0) {
        std::memcpy(seen, batch.vectors + entry * floats_, floats_ * sizeof(float));
    }
    if (frames_ == 0) {
        return false;
    }
    uint32_t* const newest = frame(seen, frames_ - 1);
    if (!first) {
        std::copy(frame(seen, 1), frame(seen, frames_), frame(seen, 0));
    }
    newest[frame_words() - 1] = 0;  // its last bytes may be padding
    resizer_.convert(batch.images[entry], reinterpret_cast<uint8_t*>(newest));
    for (uint32_t older = 0; first && older + 1 < frames_; ++older) {
        std::copy_n(newest, frame_words(), frame(seen, older));
    }
    return resizer_.is_flat(reinterpret_cast<uint8_t*>(newest));
}

// Not centred on zero, because black then costs nothing.
void Senses::image_inputs(const uint32_t* seen, float* inputs) const {
    constexpr float kPerLevel = 1.0F / 255;
    const auto* const oldest = reinterpret_cast<const uint8_t*>(frame(seen, 0));
    const size_t pitch = size_t{frame_words()} * 4;
    const size_t pixels = pixels_;
    const size_t channels = channels_;
    const size_t frames = frames_;
    run_with_best_instructions([=]() QB_INLINE_LAMBDA {
        float* __restrict const out = inputs;
        if (frames == 1) {
            for (size_t i = 0; i < pixels * channels; ++i) {
                out[i] = static_cast<float>(oldest[i]) * kPerLevel;
            }
        } else if (frames == 4 && channels == 1) {
            // In two passes over a short stretch, each of which compilers vectorise.
            constexpr size_t kStretch = 256;
            uint32_t quads[kStretch];
            for (size_t first = 0; first < pixels; first += kStretch) {
                const size_t count = std::min(kStretch, pixels - first);
                const uint8_t* const from = oldest + first;
                for (size_t i = 0; i < count; ++i) {
                    quads[i] = from[i] | uint32_t{from[pitch + i]} << 8 |
                               uint32_t{from[2 * pitch + i]} << 16 |
                               uint32_t{from[3 * pitch + i]} << 24;
                }
                for (size_t i = 0; i < 4 * count; ++i) {
                    out[4 * first + i] =
                        static_cast<float>(reinterpret_cast<const uint8_t*>(quads)[i]) * kPerLevel;
                }
            }
        } else {
            for (size_t plane = 0; plane < frames * channels; ++plane) {
                const uint8_t* const from = oldest + plane / channels * pitch + plane % channels;
                for (size_t i = 0; i < pixels; ++i) {
                    out[i * frames * channels + plane] =
                        static_cast<float>(from[i * channels]) * kPerLevel;
                }
            }
        }
    });
}

void Senses::plain_inputs(const uint32_t* seen, const float* floats, float* inputs) const {
    if (states_ != 0) {
        std::fill_n(inputs, states_, 0.0F);
        inputs[*seen] = 1;
    } else {
        std::copy_n(floats, floats_, inputs);
    }
}

void Senses::present(const uint32_t* seen, const float* floats, uint32_t first_float, Sight& sight,
                     uint32_t sample) const {
    if (frames_ != 0) {
        image_inputs(seen, sight.image().row(sample));
        sight.image().mark(sample, 0, size_t{frame_bytes()} * frames_);
    }
    plain_inputs(seen, floats, sight.features().row(sample) + first_float);
    sight.features().mark(sample, first_float, float_inputs());
}

bool Senses::plausible(const uint32_t* seen) const {
    return states_ != 0
               ? *seen < states_
               : std::all_of(
                     seen, seen + floats_,
                     [](uint32_t word) { return is_moderate(std::bit_cast<float>(word)); });
}

}  // namespace qb

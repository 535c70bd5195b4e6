// From a frame as the engine delivers it to the bytes that a network sees.
#pragma once

#include "base/array.h"

namespace qb {

[[nodiscard]] qb_status check_image(const qb_image& image, const qb_config& config);

// Each pixel is the exact mean of the area that it covers, rounded once. Grey has the weights of
// ITU-R BT.601.
class Resizer {
public:
    void shape(const qb_config& config);

    // For a checked image.
    [[nodiscard]] qb_status reserve(const qb_image& image);
    void convert(const qb_image& image, uint8_t* frame);

    [[nodiscard]] bool is_flat(const uint8_t* frame) const;

private:
    template <qb_pixels kFormat>
    void convert_from(const qb_image& image, uint8_t* frame);
    void sum_rows(const qb_image& image, uint32_t row);

    uint32_t height_ = 0;
    uint32_t width_ = 0;
    uint32_t channels_ = 0;
    Array<uint32_t> columns_;  // each byte of a row, summed down the rows that one pixel covers
};

}  // namespace qb

#include "base/status.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace qb {
namespace {

constexpr size_t kMessageSize = 1024;
thread_local char message[kMessageSize];

}  // namespace

Phrase::Phrase(double number) { write(number, 12); }

Phrase::Phrase(float number) { write(static_cast<double>(number), 7); }

void Phrase::write(long long number) {
    digit_count_ = static_cast<size_t>(std::snprintf(digits_, sizeof digits_, "%lld", number));
}

void Phrase::write(double number, int precision) {
    char local[sizeof digits_];
    const int length = std::snprintf(local, sizeof local, "%.*g", precision, number);
    // The host's locale picks the decimal mark, which may take several bytes.
    for (const char letter : std::string_view(local, static_cast<size_t>(length))) {
        if (std::strchr("0123456789+-einfa()d", letter) != nullptr) {
            digits_[digit_count_++] = letter;
        } else if (digit_count_ == 0 || digits_[digit_count_ - 1] != '.') {
            digits_[digit_count_++] = '.';
        }
    }
}

void set_last_error(const Phrase* phrases, size_t count) {
    // Built aside, since a phrase may quote the previous message.
    char joined[kMessageSize];
    size_t length = 0;
    for (size_t i = 0; i < count; ++i) {
        const std::string_view text = phrases[i].text();
        const size_t taken = std::min(text.size(), kMessageSize - 1 - length);
        std::copy_n(text.begin(), taken, joined + length);
        length += taken;
    }
    joined[length] = '\0';
    std::memcpy(message, joined, length + 1);
}

const char* last_error() { return message; }

}  // namespace qb

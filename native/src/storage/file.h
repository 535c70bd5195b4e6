// Files by UTF-8 path. file_posix.cpp and file_windows.cpp each implement this.
#pragma once

#include <cstdint>

#include "base/status.h"

namespace qb {

// Writes a temporary file beside `path`, flushes it to the disk, and renames it over `path`.
[[nodiscard]] qb_status replace_file(const char* path, const uint8_t* bytes, uint64_t size);

class InputFile {
public:
    InputFile() = default;
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    // Refuses all but regular files, since reading a pipe or a device may never end.
    [[nodiscard]] qb_status open(const char* path);
    [[nodiscard]] qb_status read(uint8_t* bytes, uint64_t count);
    [[nodiscard]] uint64_t size() const { return size_; }

private:
    const char* path_ = nullptr;
    intptr_t handle_ = -1;
    uint64_t size_ = 0;
};

// Some systems refuse larger single reads and writes.
inline constexpr uint64_t kMaxTransfer = uint64_t{1} << 30;

template <class Reason>
[[nodiscard]] qb_status file_error(const char* verb, const char* path, Reason reason) {
    return fail(QB_ERROR_FILE, "cannot ", verb, " \"", path, "\": ", reason);
}

}  // namespace qb

// The C API: saving and loading.
#include "api/registry.h"
#include "storage/envelope.h"
#include "storage/file.h"

using namespace qb;

namespace {

qb_status measure(const Brain& brain, uint64_t& size) {
    Writer counter;
    QB_TRY(brain.write(counter));
    size = counter.size() + kEnvelopeSize;
    return QB_OK;
}

qb_status write_contents(const Brain& brain, uint8_t* file) {
    Writer writer(file + kEnvelopeHeaderSize);
    return brain.write(writer);
}

qb_status load_from_file(const char* path, qb_brain* brain) {
    InputFile file;
    QB_TRY(file.open(path));
    // The header comes first, so that some other, huge file is refused without being read.
    Array<uint8_t> bytes;
    const uint64_t header = std::min(file.size(), kEnvelopeHeaderSize);
    QB_TRY(bytes.resize(header));
    QB_TRY(file.read(bytes.data(), header));
    QB_TRY(check_envelope_header(bytes.data(), file.size()));
    QB_TRY(bytes.resize(file.size()));
    QB_TRY(file.read(bytes.data() + header, file.size() - header));
    return qb_brain_load(bytes.data(), bytes.size(), brain);
}

}  // namespace

qb_status qb_brain_save(qb_brain brain, void* buffer, uint64_t capacity, uint64_t* size) {
    QB_REQUIRE_POINTER(size);
    auto* const file = static_cast<uint8_t*>(buffer);
    uint64_t needed = 0;
    const auto write = [&](Brain& self) -> qb_status {
        QB_TRY(measure(self, needed));
        if (file == nullptr) {
            return QB_OK;
        }
        QB_TRY(check_capacity(capacity, needed));
        return write_contents(self, file);
    };
    QB_TRY(with_brain(brain, write));
    if (file != nullptr) {
        seal_envelope(file, needed);
    }
    *size = needed;
    return QB_OK;
}

qb_status qb_brain_load(const void* bytes, uint64_t size, qb_brain* brain) {
    QB_REQUIRE(bytes != nullptr || size == 0, "bytes is null");
    QB_REQUIRE_POINTER(brain);
    const DefaultFloatMode mode;
    Reader contents;
    QB_TRY(open_envelope(static_cast<const uint8_t*>(bytes), size, contents));
    Owned<Brain> loaded;
    QB_TRY(make(loaded));
    QB_TRY(loaded->read(contents));
    return publish(std::move(loaded), *brain);
}

qb_status qb_brain_save_file(qb_brain brain, const char* path) {
    QB_REQUIRE(path != nullptr && *path != '\0', "path is null or empty");
    Array<uint8_t> file;
    const auto write = [&](Brain& self) -> qb_status {
        uint64_t size = 0;
        QB_TRY(self.check_not_diverged());
        QB_TRY(measure(self, size));
        QB_TRY(file.resize(size));
        return write_contents(self, file.data());
    };
    QB_TRY(with_brain(brain, write));
    seal_envelope(file.data(), file.size());
    return replace_file(path, file.data(), file.size());
}

qb_status qb_brain_load_file(const char* path, qb_brain* brain) {
    QB_REQUIRE(path != nullptr && *path != '\0', "path is null or empty");
    QB_REQUIRE_POINTER(brain);
    const qb_status status = load_from_file(path, brain);
    return status == QB_ERROR_FORMAT || status == QB_ERROR_VERSION
               ? fail(status, "\"", path, "\": ", last_error())
               : status;
}

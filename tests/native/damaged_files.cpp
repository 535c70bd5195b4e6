// Files changed on purpose, with the checksum made right again, so that only the loader's own
// checks stand between them and memory.
#include <cstring>

#include "fixtures.h"

namespace {

void reseal(Bytes& file) {
    static const std::vector<uint32_t> table = [] {
        std::vector<uint32_t> entries(256);
        for (uint32_t byte = 0; byte < 256; ++byte) {
            entries[byte] = byte;
            for (int bit = 0; bit < 8; ++bit) {
                entries[byte] = (entries[byte] >> 1) ^ ((entries[byte] & 1) != 0 ? 0xEDB88320 : 0);
            }
        }
        return entries;
    }();
    const uint64_t size = file.size();
    std::memcpy(&file[12], &size, sizeof size);
    uint32_t crc = ~0U;
    for (size_t i = 0; i + 4 < size; ++i) {
        crc = (crc >> 8) ^ table[(crc ^ file[i]) & 0xFF];
    }
    crc = ~crc;
    std::memcpy(&file[size - 4], &crc, sizeof crc);
}

// True if it loaded. Such a brain must then play, save and load like any other.
bool survives(Bytes file) {
    reseal(file);
    qb_brain brain = 0;
    const qb_status status = qb_brain_load(file.data(), file.size(), &brain);
    if (status != QB_OK) {
        CHECK(status == QB_ERROR_FORMAT || status == QB_ERROR_VERSION);
        return false;
    }
    auto config = sized<qb_config>();
    CHECK_OK(qb_brain_config(brain, &config));
    CHECK(qb_allocated_bytes() < 1'000'000 + uint64_t{config.batch} * 10'000);
    if (config.planning_steps + config.replay_updates + config.updates_per_step * config.batch <
        20) {
        play(brain, 3);
    }
    const Bytes again = saved(brain);
    CHECK_OK(qb_brain_destroy(brain));
    CHECK_OK(qb_brain_load(again.data(), again.size(), &brain));
    CHECK_OK(qb_brain_destroy(brain));
    return true;
}

}  // namespace

TEST(changed_files_are_refused_or_harmless) {
    std::mt19937 random(1);
    int loaded = 0;
    int tried = 0;
    for (const qb_config& config : all_kinds()) {
        const qb_brain brain = create_brain(config);
        CHECK_OK(play(brain, 6));
        const Bytes file = saved(brain);
        CHECK_OK(qb_brain_destroy(brain));
        CHECK(survives(file));
        for (int round = 0; round < 600; ++round, ++tried) {
            Bytes changed = file;
            const uint8_t bytes[] = {0, 1, 0x7F, 0x80, 0xFF, static_cast<uint8_t>(random())};
            changed[random() % file.size()] = bytes[random() % std::size(bytes)];
            loaded += survives(changed) ? 1 : 0;
        }
        for (size_t size = 24; size < file.size(); size += 1 + random() % 40) {
            CHECK(!survives(Bytes(file.data(), file.data() + size)));
        }
    }
    CHECK(loaded > 0 && loaded < tried);
}

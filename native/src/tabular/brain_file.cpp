// The contents of a saved brain, as docs/file-format.md describes them.
#include "brain/settings.h"
#include "tabular/brain.h"

namespace qb {

qb_status Brain::write(Writer& writer) const {
    write_settings(writer, parts_.config);
    Progress::describe(parts_.progress, writer);
    parts_.table.write(writer);
    if (parts_.config.replay_capacity != 0) {
        parts_.replay.write(writer);
    }
    if (parts_.config.algorithm == QB_DYNA_Q) {
        parts_.world.write(writer);
    }
    return parts_.agents.write(writer, parts_.table);
}

qb_status Brain::read(Reader& reader) {
    qb_config config;
    QB_TRY(read_settings(reader, config));
    Progress::describe(parts_.progress, reader);
    QB_EXPECT(parts_.progress.plausible(), "statistics");
    if (const qb_status status = shape(config); status != QB_OK) {
        return status == QB_ERROR_LIMIT
                   ? fail(QB_ERROR_FORMAT, "the brain is damaged: ", last_error())
                   : status;
    }
    QB_TRY(parts_.table.read(reader));
    if (config.replay_capacity != 0) {
        QB_TRY(parts_.replay.read(reader, parts_.table));
    }
    if (config.algorithm == QB_DYNA_Q) {
        QB_TRY(parts_.world.read(reader, parts_.table));
    }
    QB_TRY(parts_.agents.read(reader, parts_.table));
    QB_EXPECT(reader.finished(), "length");
    return QB_OK;
}

}  // namespace qb

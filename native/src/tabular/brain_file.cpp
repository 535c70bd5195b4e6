// The contents of a saved brain, as docs/file-format.md describes them.
#include "brain/settings.h"
#include "tabular/brain.h"

namespace qb {

qb_status TableBrain::write(Writer& writer, Contents contents) const {
    const bool all = contents == Contents::kAll;
    write_settings(writer, parts_.config, contents);
    Progress::describe(parts_.progress, writer);
    parts_.table.write(writer);
    if (parts_.config.replay_capacity != 0) {
        all ? parts_.replay.write(writer) : Replay().write(writer);
    }
    if (parts_.config.algorithm == QB_DYNA_Q) {
        all ? parts_.world.write(writer) : WorldModel().write(writer);
    }
    return all ? parts_.agents.write(writer, parts_.table) : Agents().write(writer, parts_.table);
}

qb_status TableBrain::read(Reader& reader, const qb_config& config) {
    Progress::describe(parts_.progress, reader);
    QB_EXPECT(parts_.progress.plausible(), "statistics");
    QB_TRY(blame_file(shape(config)));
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

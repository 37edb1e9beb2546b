#include "patching.h"

#include "log.h"
#include "patch.h"

typedef struct {
    disk_read read;
    patch_def def;
    patch result;
    bool sound;
    problem *why;
} planning;

static void plan(disk_read *read, const disk_view *view) {
    planning *self = (planning *)read;
    self->sound = patch_plan(&self->def, view, &self->result, self->why);
    /* A patch moves records between places, and knows nothing of what other zones have. */
    if (self->sound && self->result.has_scanned && disk_has_records(view, DISK_ZONE)) {
        self->sound = problem_set(self->why, "the world folder has changed, and one zone cannot be patched alone; "
                                             "gather and split the cluster as docs/cluster.md says");
    }
}

static void log_line(bool is_warning, const char *line) {
    if (is_warning) {
        log_warning("patch, %s", line);
    } else {
        log_info("patch, %s", line);
    }
}

static bool commit_patch(const patch_def *def, store *storage, problem *why) {
    planning self = {.read.run = plan, .def = *def, .why = why};
    const disk tables = store_interface(storage);
    tables.read_now(tables.context, &self.read);
    const bool done = self.sound && (self.result.batch.size == 0 || store_commit_now(storage, &self.result.batch, why));
    if (done && self.result.has_scanned) {
        patch_tell(&self.result, log_line);
    }
    patch_free(&self.result);
    return done;
}

bool patching_run(content *base, migrations *steps, store *storage, const char *folder, bool accepts_other_world,
                  problem *why) {
    const patch_def def = {
        .base = base, .steps = steps, .data_folder = folder, .accepts_other_world = accepts_other_world};
    if (!commit_patch(&def, storage, why)) {
        return false;
    }
    problem cause;
    if (!content_save_index(base, folder, &cause)) { /* Not sooner: the old one names the orphans. */
        log_warning("%s; the next start reads the placed objects again", cause.text);
    }
    return true;
}

#include "far_job.h"

#include <assert.h>

#include "far_tile.h"
#include "packet_list.h"
#include "wire/far_codec.h"
#include "wire/message.h"

typedef struct {
    disk_read read;
    far_job_def def;
    far_version *made;
} far_job;

static bool has_cover(terrane_tile tile) {
    return tile.level == TERRANE_LEVELS - 1;
}

static void encode_change(buffer *out, const wire_far *before, const wire_far *now, const far_tile *contents) {
    buffer objects = {0}, cover = {0};
    terrane_far_list old_objects = {0};
    terrane_cover old_cover;
    if (!slice_equal(before->objects, now->objects) && far_decode_list(before->objects, UINT32_MAX, &old_objects)) {
        far_encode_list_update(&objects, &old_objects, &contents->objects);
    }
    if (!slice_equal(before->cover, now->cover) && far_decode_cover(before->cover, &old_cover)) {
        far_encode_cover_update(&cover, &old_cover, &contents->cover);
    }
    wire_encode_far_change(out, &(wire_far){now->tile, buffer_slice(&objects), buffer_slice(&cover)});
    terrane_far_list_free(&old_objects);
    buffer_free(&objects);
    buffer_free(&cover);
}

static wire_far parts_of(slice far_message) {
    unpacker reader = {0};
    wire_server_message message = {0};
    const bool decoded = wire_decode_server(&reader, far_message, &message);
    assert(decoded && message.type == WIRE_FAR);
    (void)decoded;
    unpacker_free(&reader);
    return message.as.far;
}

static void encode_version(const far_job *job, const far_tile *contents) {
    far_version *made = job->made;
    buffer objects = {0}, cover = {0}, roomy = {0};
    far_encode_list(&objects, &contents->objects);
    if (has_cover(job->def.tile)) {
        far_encode_cover(&cover, &contents->cover);
    }
    const wire_far now = {job->def.tile, buffer_slice(&objects), buffer_slice(&cover)};
    wire_encode_far(&roomy, &now);
    made->far = packet_copy(&roomy);
    if (job->def.before.size == 0) {
        made->ground = packet_of_ground(contents->ground);
    } else if (!slice_equal(job->def.before, buffer_slice(&made->far))) {
        const wire_far before = parts_of(job->def.before);
        encode_change(&made->change, &before, &now, contents);
    }
    buffer_free(&roomy);
    buffer_free(&objects);
    buffer_free(&cover);
}

static void run(disk_read *read, const disk_view *view) {
    const far_job *job = (far_job *)read;
    far_tile contents;
    if (far_tile_make(job->def.w, view, job->def.tile, &contents, &job->made->why)) {
        encode_version(job, &contents);
        far_tile_free(&contents);
    }
}

static void finish(disk_read *read) {
    far_job *job = (far_job *)read;
    job->def.done(job->def.context, job->def.tile, job->made);
    free(job);
}

void far_job_start(const far_job_def *def) {
    far_job *job = memory_zeroed(1, sizeof(*job));
    *job = (far_job){.read = {.run = run, .done = finish}, .def = *def, .made = memory_zeroed(1, sizeof(far_version))};
    job->read.far_tile = &job->def.tile;
    job->made->batch = horizon_durable_batch(def->w);
    def->storage.read(def->storage.context, &job->read);
}

void far_version_destroy(far_version *version) {
    if (version) {
        buffer_free(&version->ground);
        buffer_free(&version->far);
        buffer_free(&version->change);
        free(version);
    }
}

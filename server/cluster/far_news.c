/* Word of what has changed in far tiles, to the zones from which it can be seen. It waits until the change is durable,
 * since that is when a read would find it. */
#include "border_parts.h"
#include "far_tile.h"

typedef struct far_news {
    uint64_t batch;
    terrane_column column;
    buffer item;
    bool is_ground;
} far_news;

static void pack_heights(const height_patch *patch, buffer *out) {
    buffer message = {0};
    wire_encode_heights(&message, patch);
    pack_message(out, ITEM_HEIGHTS, 1);
    pack_binary(out, buffer_slice(&message));
    buffer_free(&message);
}

static void note_own_changes(border *b) {
    const world *w = b->w;
    for (size_t i = 0; i < w->horizon_changes.count; i++) {
        const horizon_change *change = &w->horizon_changes.items[i];
        if (far_tile_minds(change->of, 1) || far_tile_minds(change->of, 2)) {
            far_news news = {.batch = change->batch, .column = change->column};
            pack_message(&news.item, ITEM_FAR_CHANGE, 3);
            pack_integer(&news.item, change->of->index);
            pack_column(&news.item, change->column);
            array_push(&b->unstored_news, news);
        }
    }
    for (size_t i = 0; i < w->ground_changes.count; i++) {
        const ground_change *change = &w->ground_changes.items[i];
        const int32_t quads = terrane_tile_quads(0);
        far_news news = {.batch = change->batch,
                         .column = {(int32_t)terrane_floor_div(change->first_x, quads),
                                    (int32_t)terrane_floor_div(change->first_z, quads)}};
        news.is_ground = true;
        pack_heights(
            &(height_patch){0, change->first_x, change->first_z, change->columns, change->rows, change->heights},
            &news.item);
        array_push(&b->unstored_news, news);
    }
}

/* A tile that is in view reaches a region's side further. */
static void send_stored_news(border *b) {
    const int32_t reach_m = b->w->settings->radius_m[TERRANE_LEVELS - 1] + terrane_tile_size_m(TERRANE_LEVELS - 1);
    size_t kept = 0;
    for (size_t i = 0; i < b->unstored_news.count; i++) {
        far_news *news = &b->unstored_news.items[i];
        if (!ledger_is_durable(&b->w->book, news->batch)) {
            b->unstored_news.items[kept++] = *news;
            continue;
        }
        FOR_EACH_NEIGHBOUR(other, b) {
            if (border_is_near(b, other, news->column, reach_m)) {
                buffer_append(&other->out, news->item.data, news->item.size);
            }
        }
        b->patches_sent += news->is_ground;
        buffer_free(&news->item);
    }
    b->unstored_news.count = kept;
}

/* A far tile's ground is made once, and from then on only patched. So a zone that has missed news asks for it all. */

typedef struct {
    disk_read read;
    border *b;
    neighbour *asker;
    terrane_column region;
    uint64_t patches_before;
    const disk_view *view;
    buffer items;
} ground_answer;

static bool add_column(void *context, const disk_record *record) {
    ground_answer *self = context;
    const terrane_column column = cell_key_corner(record_key_read_column(record->key));
    terrane_ground *ground = terrane_ground_create((terrane_tile){0, column.x, column.z});
    problem ignored;
    if (content_ground(self->b->w->base, ground, &ignored) && earthworks_read(self->view, ground, NULL, &ignored)) {
        const height_patch whole = news_whole_ground(ground);
        pack_heights(&whole, &self->items);
    }
    terrane_ground_destroy(ground);
    return true;
}

static void read_grounds(disk_read *read, const disk_view *view) {
    ground_answer *self = (ground_answer *)read;
    const record_key prefix = region_key_of(self->region.x, self->region.z);
    self->view = view;
    disk_scan_prefix(view, DISK_GROUND, record_key_slice(&prefix), add_column, self);
}

/* What it read must not follow, and so undo, a newer patch. */
static void send_grounds(disk_read *read) {
    ground_answer *self = (ground_answer *)read;
    border *b = self->b;
    b->w->reads_under_way--;
    if (self->items.size > 0 && self->patches_before != b->patches_sent && !b->stopping) {
        self->patches_before = b->patches_sent;
        self->items.size = 0;
        world_read(b->w, read);
        return;
    }
    buffer_append(&self->asker->out, self->items.data, self->items.size);
    buffer_free(&self->items);
    free(self);
}

void far_news_take_ground_ask(border *b, neighbour *from, field_reader *in) {
    const ground_answer answer = {.read = {.run = read_grounds, .done = send_grounds},
                                  .b = b,
                                  .asker = from,
                                  .region = fields_column(in),
                                  .patches_before = b->patches_sent};
    if (in->ok) {
        world_read(b->w, &((ground_answer *)memory_copy(&answer, sizeof answer))->read);
    }
}

static void catch_up_with(border *b, neighbour *other) {
    tile_list regions = {0};
    stream_remake_far(net_stream(b->sessions), zones_get(b->zones, other->zone)->area, ledger_open_batch(&b->w->book),
                      &regions);
    for (size_t i = 0; i < regions.count; i++) {
        pack_column(border_item(other, ITEM_GROUND_ASK, 2), (terrane_column){regions.items[i].x, regions.items[i].z});
    }
    array_free(&regions);
    other->far_is_stale = false;
    b->w->header_unsaved = true;
}

/* Hearing */

void far_news_take_change(border *b, neighbour *from, field_reader *in) {
    (void)from;
    uint32_t kind_count;
    const kind *kinds = content_kinds(b->w->base, &kind_count);
    horizon_change change = {.of = &kinds[fields_integer(in, 0, kind_count - 1)]};
    change.column = fields_column(in);
    if (in->ok) {
        array_push(&b->far_changes, change);
    }
}

void far_news_take_heights(border *b, neighbour *from, field_reader *in) {
    (void)from;
    unpacker reader = {0};
    wire_server_message message;
    if (wire_decode_server(&reader, fields_binary(in), &message)) {
        if (message.type == WIRE_HEIGHTS && message.as.heights.level == 0) {
            array_push(&b->patches, height_patch_thin(&message.as.heights, 0));
        }
        wire_server_message_free(&message);
    }
    unpacker_free(&reader);
}

static void patch_cells(world *w, const height_patch *patch) {
    terrane_tile first, last;
    height_patch_tiles(patch, &first, &last);
    for (int32_t z = first.z; z <= last.z; z++) {
        for (int32_t x = first.x; x <= last.x; x++) {
            const cell *column = cells_find(&w->cells, cell_key_of_column((terrane_column){x, z}));
            if (column != NULL && column->is_abroad && column->ground != NULL) {
                height_patch_apply(patch, column->ground);
            }
        }
    }
}

/* The stream takes them for this zone's own, and so makes its tiles again once the open batch is durable. */
static void adopt_foreign_changes(border *b) {
    world *w = b->w;
    const uint64_t batch = ledger_open_batch(&w->book);
    w->header_unsaved |= b->far_changes.count + b->patches.count > 0;
    for (size_t i = 0; i < b->far_changes.count; i++) {
        b->far_changes.items[i].batch = batch;
        array_push(&w->horizon_changes, b->far_changes.items[i]);
    }
    for (size_t i = 0; i < b->patches.count; i++) {
        const height_patch *patch = &b->patches.items[i];
        patch_cells(w, patch);
        array_push(&w->ground_changes,
                   (ground_change){patch->first_x, patch->first_z, patch->columns, patch->rows, patch->heights, batch});
    }
    b->far_changes.count = b->patches.count = 0;
    FOR_EACH_NEIGHBOUR(other, b) {
        if (other->far_is_stale && other->heard_tick + 1 == w->clock.tick && border_is_up(b, other)) {
            catch_up_with(b, other);
        }
    }
}

void far_news_tick(border *b) {
    note_own_changes(b);
    send_stored_news(b);
    adopt_foreign_changes(b);
}

void far_news_free(border *b) {
    for (size_t i = 0; i < b->unstored_news.count; i++) {
        buffer_free(&b->unstored_news.items[i].item);
    }
    for (size_t i = 0; i < b->patches.count; i++) {
        height_patch_free(&b->patches.items[i]);
    }
    array_free(&b->unstored_news);
    array_free(&b->far_changes);
    array_free(&b->patches);
}

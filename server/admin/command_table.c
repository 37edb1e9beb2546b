#include "command.h"

#ifdef ADMIN_WITHOUT_HANDLERS
#define HANDLER(function) NULL
#else
#include "request.h"
#define HANDLER(function) function
#endif

// clang-format off
#define OPTIONS(...) (const admin_parameter[]){__VA_ARGS__, {0}}
#define JOURNAL_FILTERS {"--actor ACTOR", .type = ADMIN_WORD}, {"--object ID", .type = ADMIN_WORD}, \
                        {"--near X,Z,RADIUS", .type = ADMIN_CIRCLE}, {"--cause NAME", .type = ADMIN_WORD}, \
                        {"--since SECONDS_AGO", .type = ADMIN_SECONDS}, {"--after ENTRY", .type = ADMIN_ENTRY}, \
                        {"--before ENTRY", .type = ADMIN_ENTRY}

static const admin_command commands[] = {
    {.name = "status", .run = HANDLER(admin_status),
     .parameters = {{"SECONDS", .type = ADMIN_SECONDS, .optional = true}},
     .summary = "Show the server's address, time, load and stored changes.", .example = "status"},

    {.name = "health", .run = HANDLER(admin_health),
     .summary = "Fail if changes cannot be saved; list fenced cells.", .example = "health"},

    {.name = "zones", .run = HANDLER(admin_zones),
     .summary = "List a cluster's zones, their servers and their lag.", .example = "zones"},
    {.name = "regions largest", .run = HANDLER(admin_regions_largest),
     .parameters = {{"COUNT", .type = ADMIN_ROWS, .optional = true}},
     .summary = "List the regions with the most stored, 10 by default.", .example = "regions largest 20"},

    {.name = "regions", .run = HANDLER(admin_regions),
     .parameters = {{"RX", .type = ADMIN_REGION, .optional = true}, {"RZ", .type = ADMIN_REGION}},
     .summary = "List the changed or loaded regions, from RX RZ on.", .example = "regions"},

    {.name = "region cells", .run = HANDLER(admin_region_cells),
     .parameters = {{"RX", .type = ADMIN_REGION}, {"RZ", .type = ADMIN_REGION}},
     .summary = "List the changed cells of a region.", .example = "region cells -1 0"},

    {.name = "region reset", .run = HANDLER(admin_region_reset), .audited = true,
     .parameters = {{"RX", .type = ADMIN_REGION}, {"RZ", .type = ADMIN_REGION},
                    {"--apply", .type = ADMIN_KEYWORD, .optional = true}},
     .summary = "Return a region to the base; a dry run unless applied.", .example = "region reset -1 0"},

    {.name = "region", .run = HANDLER(admin_region),
     .parameters = {{"RX", .type = ADMIN_REGION}, {"RZ", .type = ADMIN_REGION}},
     .summary = "Count the changes in one region (2,048 m).", .example = "region -1 0"},

    {.name = "cell", .transact = HANDLER(admin_cell),
     .parameters = {{"CX", .type = ADMIN_CELL_X}, {"CZ", .type = ADMIN_CELL_Z},
                    {"AFTER_ID", .type = ADMIN_WORD, .optional = true}},
     .summary = "List the objects in one cell (128 m).", .example = "cell 0 -1"},

    {.name = "object", .transact = HANDLER(admin_object),
     .parameters = {{"ID", .type = ADMIN_WORD}},
     .summary = "Show an object, by its id, name or account.", .example = "object first-chest"},

    {.name = "diffs", .transact = HANDLER(admin_diffs),
     .parameters = {{"CX", .type = ADMIN_CELL_X}, {"CZ", .type = ADMIN_CELL_Z},
                    {"AFTER_ID", .type = ADMIN_WORD, .optional = true}},
     .summary = "List what was built, changed or destroyed in a cell.", .example = "diffs 0 -1"},

    {.name = "diff", .transact = HANDLER(admin_diff),
     .parameters = {{"ID", .type = ADMIN_WORD}},
     .summary = "Show an object's base, and how it differs from that.", .example = "diff first-chest"},

    {.name = "orphans drop", .run = HANDLER(admin_orphans_drop), .audited = true,
     .parameters = {{"ID|all", .type = ADMIN_WORD}, {"--apply", .type = ADMIN_KEYWORD, .optional = true}},
     .summary = "Delete orphans for good; a dry run unless applied.", .example = "orphans drop all"},

    {.name = "orphans", .run = HANDLER(admin_orphans),
     .parameters = {{"FROM", .type = ADMIN_WORD, .optional = true}},
     .summary = "List the diffs whose object the world no longer has.", .example = "orphans"},

    {.name = "find", .run = HANDLER(admin_find),
     .parameters = {{"KIND", .type = ADMIN_WORD}, {"X", .type = ADMIN_X}, {"Z", .type = ADMIN_Z},
                    {"RADIUS", .type = ADMIN_RADIUS}},
     .summary = "List a kind, or `any`, around a point, nearest first.", .example = "find chest -40 12.5 300"},

    {.name = "height", .transact = HANDLER(admin_height),
     .parameters = {{"X", .type = ADMIN_X}, {"Z", .type = ADMIN_Z}},
     .summary = "Give the height of the ground.", .example = "height -40 12.5"},

    {.name = "spawn", .transact = HANDLER(admin_spawn), .changes = true,
     .parameters = {{"KIND", .type = ADMIN_WORD}, {"X", .type = ADMIN_X}, {"Y", .type = ADMIN_Y},
                    {"Z", .type = ADMIN_Z}, {"PROP=VALUE", .type = ADMIN_ASSIGNMENT, .optional = true, .repeats = true}},
     .summary = "Make a new object.", .example = "spawn chest 10 ground -20 opened=true"},

    {.name = "set", .transact = HANDLER(admin_set), .changes = true,
     .parameters = {{"ID", .type = ADMIN_WORD}, {"PROP=VALUE", .type = ADMIN_ASSIGNMENT, .repeats = true}},
     .summary = "Change an object's props, all or none.", .example = "set first-chest opened=false"},

    {.name = "move", .transact = HANDLER(admin_move), .changes = true,
     .parameters = {{"ID", .type = ADMIN_WORD}, {"X", .type = ADMIN_X}, {"Y", .type = ADMIN_Y}, {"Z", .type = ADMIN_Z},
                    {"YAW", .type = ADMIN_DEGREES, .optional = true}, {"PITCH", .type = ADMIN_DEGREES, .optional = true},
                    {"ROLL", .type = ADMIN_DEGREES}},
     .summary = "Move an object, and turn it.", .example = "move first-crate 15 ground -20 90"},

    {.name = "reset", .transact = HANDLER(admin_reset), .changes = true,
     .parameters = {{"ID", .type = ADMIN_WORD}},
     .summary = "Undo every change to an object of the base world.", .example = "reset first-tree"},

    {.name = "destroy", .transact = HANDLER(admin_destroy_object), .changes = true,
     .parameters = {{"ID", .type = ADMIN_WORD}},
     .summary = "Remove an object.", .example = "destroy first-tree"},

    {.name = "time advance", .run = HANDLER(admin_time_advance), .audited = true,
     .parameters = {{"SECONDS", .type = ADMIN_SECONDS}},
     .summary = "Move world time on, and run what falls due.", .example = "time advance 3600"},

    {.name = "timers parked", .transact = HANDLER(admin_timers_parked),
     .parameters = {{"AFTER_ID", .type = ADMIN_WORD, .optional = true}},
     .summary = "List the timers whose handler failed.", .example = "timers parked"},

    {.name = "players", .run = HANDLER(admin_players),
     .parameters = {{"ACCOUNT", .type = ADMIN_WORD, .optional = true}},
     .summary = "List the players who are online, from ACCOUNT on.", .example = "players"},

    {.name = "inventory", .transact = HANDLER(admin_inventory),
     .parameters = {{"ACCOUNT", .type = ADMIN_WORD}},
     .summary = "Show what a player has, online or not.", .example = "inventory alice"},

    {.name = "announce", .transact = HANDLER(admin_announce), .audited = true,
     .parameters = {{"TEXT", .type = ADMIN_WORD, .repeats = true}},
     .summary = "Send a message to everyone who is online.", .example = "announce Restart in 5 minutes"},

    {.name = "kick", .run = HANDLER(admin_kick), .audited = true,
     .parameters = {{"ACCOUNT", .type = ADMIN_WORD}},
     .summary = "End a player's login. They may log in anew.", .example = "kick alice"},

    {.name = "ban", .run = HANDLER(admin_ban), .audited = true,
     .parameters = {{"ACCOUNT", .type = ADMIN_WORD}},
     .summary = "Put an account out, and keep it out.", .example = "ban mallory"},

    {.name = "unban", .run = HANDLER(admin_unban), .audited = true,
     .parameters = {{"ACCOUNT", .type = ADMIN_WORD}},
     .summary = "Let a banned account log in again.", .example = "unban mallory"},

    {.name = "bans", .run = HANDLER(admin_bans),
     .parameters = {{"ACCOUNT", .type = ADMIN_WORD, .optional = true}},
     .summary = "List the banned accounts, from ACCOUNT on.", .example = "bans"},

    {.name = "teleport", .transact = HANDLER(admin_teleport), .changes = true,
     .parameters = {{"ACCOUNT", .type = ADMIN_WORD}, {"X", .type = ADMIN_X}, {"Y", .type = ADMIN_Y},
                    {"Z", .type = ADMIN_Z}},
     .summary = "Move a player, online or not.", .example = "teleport alice 50000 ground -50000"},

    {.name = "speed", .run = HANDLER(admin_speed), .audited = true,
     .parameters = {{"ACCOUNT", .type = ADMIN_WORD}, {"M_PER_S", .type = ADMIN_SPEED},
                    {"ghost", .type = ADMIN_KEYWORD, .optional = true}},
     .summary = "Set a player's speed until they log out.", .example = "speed alice 1200 ghost"},

    {.name = "call", .run = HANDLER(admin_call), .changes = true,
     .parameters = {{"NAME", .type = ADMIN_WORD}, {"JSON", .type = ADMIN_JSON}},
     .options = OPTIONS({"--key KEY", .type = ADMIN_WORD}),
     .summary = "Run an on_call handler, at most once for each key.", .example = "call restock {} --key order-1041"},

    {.name = "events", .run = HANDLER(admin_events),
     .options = OPTIONS({"--after CURSOR", .type = ADMIN_WORD}, {"--wait SECONDS", .type = ADMIN_WAIT},
                        {"--limit ROWS", .type = ADMIN_ROWS}),
     .summary = "Read the events that rules emitted, in order.", .example = "events --after 0"},

    {.name = "history", .run = HANDLER(admin_history),
     .options = OPTIONS(JOURNAL_FILTERS, {"--limit ROWS", .type = ADMIN_ROWS}),
     .summary = "List who changed what, newest first.", .example = "history --near -40,12.5,50 --since 3600"},

    {.name = "revert", .run = HANDLER(admin_revert), .audited = true,
     .options = OPTIONS(JOURNAL_FILTERS, {"--apply", .type = ADMIN_KEYWORD}, {"--overwrite", .type = ADMIN_KEYWORD},
                        {"--duplicate", .type = ADMIN_KEYWORD}),
     .summary = "Undo what matches; a dry run without --apply.", .example = "revert --actor mallory --since 3600"},

    {.name = "reload", .run = HANDLER(admin_reload), .audited = true,
     .summary = "Load the rules and token keys again; retry parked timers.", .example = "reload"},

    {.name = "backup", .run = HANDLER(admin_run_errand), .audited = true,
     .parameters = {{"DIR", .type = ADMIN_PATH}},
     .summary = "Copy the data to a new or empty folder.", .example = "backup /backups/monday"},

    {.name = "verify", .run = HANDLER(admin_run_errand),
     .summary = "Check all that is stored, and list any damage.", .example = "verify"},

    {.name = "export", .run = HANDLER(admin_run_errand), .audited = true,
     .parameters = {{"FILE", .type = ADMIN_PATH}},
     .options = OPTIONS({"--scope SCOPES", .type = ADMIN_WORD}),
     .summary = "Write the data to a new file as JSON Lines.", .example = "export world.jsonl"},

    {.name = "help", .run = HANDLER(admin_help),
     .parameters = {{"COMMAND", .type = ADMIN_WORD, .optional = true, .repeats = true}},
     .summary = "List the commands, or explain one.", .example = "help find"},
};
// clang-format on

const admin_command *command_table(size_t *count_out) {
    *count_out = COUNT_OF(commands);
    return commands;
}

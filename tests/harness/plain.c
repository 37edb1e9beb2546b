#include "plain.h"

static const char world_lua[] =
    "world({ name = 'plain', seed = 1, spawn = { x = 64, z = 64 }, radii = { 300, 600, 1200 } })\n"
    "terrain({ height = 10 })\n"
    "kind('player', { body = { speed = 20 }, props = { coins = { type = 'integer', seen_by = 'self' } } })\n"
    "kind('stone')\n"
    "kind('sign', { props = { words = { type = 'text', max_count = 8000 } } })\n"
    "kind('safe', { props = {\n"
    "    locked = { type = 'flag' },\n"
    "    owner = { type = 'id', seen_by = 'server' },\n"
    "    gold = { type = 'integer', seen_by = 'owner' },\n"
    "    code = { type = 'integer', seen_by = 'server' } } })\n"
    "kind('walker', { route = { speed = 0.5, stops = { { x = 0, z = 0 }, { x = 8, z = 0 } } } })\n"
    "scatter('stones', { kind = 'stone', slots = { 0, 15 }, density = 4 })\n";

static const char rules_lua[] =
    "terrane.on_join(function(player) terrane.send(player, 'greeting', {}) end)\n"
    "terrane.on_action('earn', {}, function(player)\n"
    "    player.coins = player.coins + 1\n"
    "    return player.coins\n"
    "end)\n"
    "terrane.on_action('whisper', {}, function(player) terrane.send(player, 'whisper', {}) end)\n"
    "terrane.on_action('shout', {}, function(player) terrane.send_near(player, 100, 'shout', {}) end)\n"
    "terrane.on_action('announce', {}, function() terrane.send_all('news', {}) end)\n";

harness_def plain_def(void) {
    return (harness_def){.seed = 1, .world_lua = world_lua, .rules_lua = rules_lua};
}

int plain_setup(void **state) {
    *state = harness_create(plain_def());
    return 0;
}

int plain_teardown(void **state) {
    harness_destroy(*state);
    return 0;
}

std = "lua54"
max_line_length = 120
exclude_files = { "build" }

files["**/world.lua"] = { read_globals = { "world", "terrain", "kind", "scatter", "place" } }
files["tests/bench/*/kinds.lua"] = { read_globals = { "kind" } }

files["**/rules/**/*.lua"] = {
    read_globals = {
        terrane = {
            fields = {
                "on_action", "on_join", "on_leave", "on_timer", "on_destroy", "on_enter", "on_exit", "on_think",
                "refuse", "object", "player", "find", "lookup", "height", "spawn", "now",
                "get", "set", "send", "send_near", "send_all", "log", "ray", "overlap",
                "raise_ground", "level_ground", "reset_ground", "on_call", "emit",
            },
        },
    },
    not_globals = {
        "collectgarbage", "coroutine", "debug", "dofile", "io", "load", "loadfile", "os", "package",
        "rawequal", "rawget", "rawlen", "rawset", "warn", "xpcall",
    },
}

-- Annotations declare globals, and functions with empty bodies.
files["worlds/annotations"] = {
    globals = { "terrane", "world", "terrain", "kind", "scatter", "place" },
    unused = false,
}
files["client-sim/annotations"] = { globals = { "bot" }, unused = false }

files["**/bots/**/*.lua"] = {
    read_globals = {
        bot = {
            fields = {
                "index", "count", "account", "find", "object", "walk_to", "act", "begin", "wait", "receive", "sync",
                "expect", "reconnect", "admin", "now", "elapsed", "log", "move", "need", "sees_all",
                player = { other_fields = true },
            },
        },
    },
    not_globals = { "coroutine", "debug" },
}

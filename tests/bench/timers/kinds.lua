-- The timers benchmark adds these to the default world's world.lua.

local half_century = 50 * 365 * 86400

kind("bell", { props = { rings = { type = "integer" } } })
kind("trap", { props = { armed = { type = "flag", initial = true, reset_after = half_century } } })
kind("well", { props = { water = { type = "integer", initial = 0, rate = { step = 1, every = 60 } } } })

kind("sower", {
    lifetime = 1,
    props = {
        left = { type = "integer" },
        per_cell = { type = "integer" },
        due = { type = "integer" },
        mixed = { type = "flag" },
    },
})

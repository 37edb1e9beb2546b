-- One flat row of ten cells, so that a run costs little. A region border crosses it at x = 0.

world({
    name = "strip",
    spawn = { x = -1, z = -64 },
    radii = { 192, 209, 274 },
    bounds = { min_x = -256, min_z = -128, max_x = 1023, max_z = -1 },
    sea_level = -100,
})

local count = { type = "integer" }

kind("player", {
    body = { speed = 40 },
    props = {
        coins = { type = "integer", initial = 100 },
        gems = { type = "integer", initial = 100 },
        secret = { type = "text", seen_by = "self" },
        joins = count,
        leaves = count,
        label = count,
    },
})

kind("chest", {
    colliders = { { shape = "box", size = { x = 1, y = 1, z = 1 } } },
    props = {
        coins = count,
        owner = { type = "id", indexed = true },
        secret = { type = "text", seen_by = "owner" },
        lock = { type = "text", seen_by = "server" },
        rings = count,
    },
})

kind("cart", { body = { speed = 40, stored = true } })

scatter("chests", { kind = "chest", slots = { 0, 0 } })
place("west", { kind = "chest", x = -3, z = -60 })
place("east", { kind = "chest", x = 768, z = -60 })
place("cart", { kind = "cart", x = 2, z = -70 })

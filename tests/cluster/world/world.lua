-- Flat and small, so that a run costs little. Four zones meet at the origin.

world({
    name = "crossroads",
    spawn = { x = 20, z = 20 },
    radii = { 192, 600, 700 },
    bounds = { min_x = -512, min_z = -256, max_x = 511, max_z = 255 },
    sea_level = -100,
    objects_per_account = 3,
    zones = {
        ne = { min_x = 0, max_z = 0 },
        nw = { max_x = 0, max_z = 0 },
        se = { min_x = 0, min_z = 0 },
        sw = { max_x = 0, min_z = 0 },
    },
})

local count = { type = "integer" }

kind("player", {
    body = { speed = 20 },
    props = { coins = { type = "integer", initial = 1000 }, deeds = count, joins = count, leaves = count },
})

kind("chest", { props = { coins = count, visits = count, owner = { type = "id", indexed = true } } })
kind("cart", { body = { speed = 20, stored = true } })
kind("crate", { props = { rings = count } })
kind("lantern", { props = { rings = count } })

kind("wall", {
    colliders = { { shape = "box", size = { x = 2, y = 4, z = 20 } } },
    far = { level = 2, colour = "#808080", shapes = { { shape = "box", size = { x = 2, y = 4, z = 20 } } } },
})

place("ne", { kind = "chest", x = 5, z = -5, props = { visits = 1000000 } })
place("nw", { kind = "chest", x = -5, z = -5, props = { visits = 2000000 } })
place("se", { kind = "chest", x = 5, z = 5, props = { visits = 3000000 } })
place("sw", { kind = "chest", x = -5, z = 5, props = { visits = 4000000 } })
place("cart", { kind = "cart", x = 10, z = 10 })
place("crate", { kind = "crate", x = 2, z = 2 })

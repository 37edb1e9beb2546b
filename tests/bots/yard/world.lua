-- Flat ground, with one of each thing that a studio might do with bodies.

world({ sea_level = -20 })

kind("player", { props = { pace = { type = "number", initial = 5 } }, body = { speed = "pace" } })
kind("cellar", {
    colliders = {
        { shape = "cutout", size = { x = 4, y = 4, z = 12 }, at = { y = -3 } },
        { shape = "box", size = { x = 4, y = 0.2, z = 12 }, at = { y = -3.2 } },
        { shape = "wedge", size = { x = 4, y = 3, z = 6 }, at = { y = -3, z = -3 } },
    },
})
kind("door", {
    props = { open = { type = "flag" } },
    colliders = { by = "open", [false] = { { shape = "box", size = { x = 4, y = 3, z = 0.2 } } } },
})
kind("crow", { body = { flying = true, speed = 10, radius = 0.2, height = 0.2 } })
kind("cart", { body = { speed = 12, radius = 1.5, stored = true } })
kind("crate", { colliders = { { shape = "box", size = { x = 1, y = 1, z = 1 } } } })
kind("turret", { colliders = { { shape = "cylinder", radius = 0.3, height = 1 } } })

place("cellar", { kind = "cellar", x = 0, z = 10 })
place("door", { kind = "door", x = 10, z = 0 })
place("crow", { kind = "crow", x = -5, z = -5 })
place("cart", { kind = "cart", x = 20, z = 5 })
place("crate", { kind = "crate", x = 24, z = 5 })
place("turret", { kind = "turret", x = 26, z = 5 })

-- The default world: endless hills, lakes, forests and villages. Copy this folder to start your own.
-- docs/world-file.md describes every field. Lengths are metres, times seconds and angles degrees.

world({ name = "default", seed = 324, spawn = { x = 0, z = 0 }, radii = { 300, 1500, 8000 }, sea_level = 0 })

terrain({
    height = 24,
    layers = {
        { name = "lowlands", size = 3000, amplitude = 45 },
        { name = "hills", size = 800, amplitude = 26, octaves = 5 },
        {
            name = "mountains",
            size = 2200,
            amplitude = 260,
            octaves = 3,
            ridged = true,
            mask = { name = "highlands", size = 12000, above = 0.15, fade = 0.6 },
        },
    },
})

-- Kinds

local owner = { type = "id", indexed = true }
local items = { type = "list", max_count = 32, items = true } -- Stacks, as rules/lib/items.lua describes them.

kind("player", {
    body = { speed = 5 },
    props = {
        inventory = { type = "list", max_count = 32, items = true, seen_by = "self" },
        offer = { type = "map", ephemeral = true, seen_by = "self" },
    },
})

--- A box between two corners. What stands on a slope starts under the ground, so as to leave no gap.
---@return terrane.Shape
local function box(x1, y1, z1, x2, y2, z2)
    local size = { x = x2 - x1, y = y2 - y1, z = z2 - z1 }
    return { shape = "box", size = size, at = { x = (x1 + x2) / 2, y = y1, z = (z1 + z2) / 2 } }
end

---@return terrane.Shape
local function cylinder(radius, y1, y2)
    return { shape = "cylinder", radius = radius, height = y2 - y1, at = { y = y1 } }
end

--- A cone to see from afar. Forests have thousands, so they get few sides.
---@return terrane.FarShape
local function cone(radius, y1, y2, sides, colour)
    return { shape = "cone", radius = radius, height = y2 - y1, at = { y = y1 }, sides = sides, colour = colour }
end

kind("tree", {
    colliders = { cylinder(0.3, -0.5, 6) },
    far = {
        cover = "forest",
        shapes = { cone(0.4, -1, 6, 3, "#5b4330"), cone(2.4, 2, 6.5, 5, "#2c5a34"), cone(1.6, 4.5, 8.5, 4, "#376b3c") },
    },
})

kind("rock", { colliders = { cylinder(0.6, -0.5, 0.8) } })
kind("crate", { props = { owner = owner }, colliders = { box(-0.5, 0, -0.5, 0.5, 1, 0.5) } })

kind("tower", {
    props = { owner = owner },
    colliders = { cylinder(2.5, -2, 14) },
    far = {
        level = 2,
        cover = "settlement",
        colour = "#a8a49a",
        shapes = { cylinder(2.5, -2, 14), cone(3.2, 14, 19, 6, "#44536b") },
    },
})

local panel = box(-2, -1, -0.15, 2, 3, 0.15)
kind("wall", {
    props = { owner = owner },
    colliders = { panel },
    far = { cover = "settlement", cover_count = 8, colour = "#8a6b45", shapes = { panel } },
})

-- 7 m wide and 8 m deep, with its doorway toward -z. The ground is its lower floor.
kind("house", {
    props = { owner = owner, door = { type = "id" } },
    colliders = {
        box(-3.5, -2, -4, -0.8, 6, -3.7), -- The front: beside the doorway, and over it.
        box(0.8, -2, -4, 3.5, 6, -3.7),
        box(-0.8, 2.8, -4, 0.8, 6, -3.7),
        box(-3.5, -2, -3.7, -3.2, 6, 3.7), -- The sides and the back.
        box(3.2, -2, -3.7, 3.5, 6, 3.7),
        box(-3.5, -2, 3.7, 3.5, 6, 4),
        { shape = "wedge", size = { x = 1.8, y = 4, z = 5 }, at = { x = 2.3, y = -1, z = 1.2 } }, -- The ramp.
        box(1.4, 2.8, -3.7, 3.2, 3, -1.3), -- Its landing, the upper floor, and the roof.
        box(-3.2, 2.8, -3.7, 1.4, 3, 3.7),
        box(-3.2, 5.8, -3.7, 3.2, 6, 3.7),
    },
    far = {
        cover = "settlement",
        colour = "#d9cbb0",
        shapes = {
            box(-3.5, -2, -4, 3.5, 6, 4),
            { shape = "roof", size = { x = 7.8, y = 2.5, z = 8.6 }, at = { y = 6 }, colour = "#a2492f" },
        },
    },
})

kind("door", {
    props = { owner = { type = "id" }, open = { type = "flag" }, locked = { type = "flag" } },
    colliders = { by = "open", [false] = { box(-0.8, -2, -0.1, 0.8, 2.8, 0.1) }, [true] = {} },
})

kind("corpse", { lifetime = 300 })
kind("pile", { props = { items = items } })
kind("furnace", { props = { owner = owner, items = items }, colliders = { box(-0.5, 0, -0.5, 0.5, 1.4, 0.5) } })
kind("claim", { area = 16, props = { owner = owner } })

kind("grass", { props = { trampled = { type = "flag", ephemeral = true } } })

kind("chest", {
    colliders = { box(-0.5, 0, -0.3, 0.5, 0.7, 0.3) },
    props = {
        owner = owner,
        opened = { type = "flag" },
        openers = { type = "list", max_count = 16, seen_by = "server" },
        items = { type = "list", max_count = 32, items = true, seen_by = "openers" },
    },
})

kind("crop", {
    props = {
        owner = owner,
        growth = { type = "number", initial = 0, min = 0, max = 1, rate = { step = 1, every = 3600 } },
    },
})

local alive = { type = "flag", initial = true, reset_after = 600 }

-- Other bodies pass through a body. Rays meet its colliders, of which the dead have none.
kind("enemy", {
    props = { alive = alive },
    body = {},
    colliders = { by = "alive", [true] = { { shape = "cylinder", radius = 0.4, height = 1.8 } } },
})
kind("wolf", {
    props = { alive = alive },
    body = { speed = 4.5, height = 1 },
    colliders = { by = "alive", [true] = { { shape = "cylinder", radius = 0.4, height = 1 } } },
    think = 0.5,
})
kind("critter", { body = { speed = 1.5, swim_speed = 1, radius = 0.2, height = 0.4, draft = 0.2 }, think = 2 })

kind("boat", {
    props = { driver = { type = "id" }, passenger = { type = "id" } },
    body = { speed = 0, swim_speed = 8, jump = 0, radius = 1.2, height = 0.8, draft = 0.3, stored = true },
})

kind("camp", {
    props = { resources = { type = "integer", initial = 1000, min = 0, rate = { step = -1, every = 5 } } },
})

kind("merchant", {
    route = {
        speed = 1.5,
        stops = {
            { x = 0, z = 0, wait = 600 },
            { x = 6000, z = 0, wait = 600 },
            { x = 6000, z = -4500, wait = 600 },
            { x = 0, z = -4500, wait = 600 },
        },
    },
})

-- What is generated. An object's id holds its slot, so a rule keeps its name and slots once players have seen it.

local forest = { name = "forest", size = 1100, octaves = 4, above = -0.12, fade = 0.14 }
local meadow = { name = "forest", size = 1100, octaves = 4, below = -0.12, fade = 0 }
local village = { name = "village", chance = 0.015, radius = 58, min_height = 5, max_slope = 5 }
local outpost = { name = "outpost", chance = 0.015, radius = 18, min_height = 3, max_slope = 12 }

--- Completes a rule for what grows on any dry land outside the settlements.
---@param rule terrane.Scatter
---@return terrane.Scatter
local function wild(rule)
    rule.min_height = 0.5
    rule.avoid = { village, outpost }
    rule.keep_clear = 7
    return rule
end

scatter("trees", wild({
    kind = "tree", slots = { 0, 255 }, density = 120, mask = forest, max_slope = 38, scale = { 0.75, 1.5 },
}))
scatter("lone-trees", wild({
    kind = "tree", slots = { 256, 271 }, density = 2, mask = meadow, max_slope = 38, scale = { 1, 1.75 },
}))
scatter("rocks", wild({ kind = "rock", slots = { 320, 383 }, density = 10, scale = { 0.5, 2 } }))
scatter("grass", wild({ kind = "grass", slots = { 512, 655 }, density = 45, max_slope = 30 }))
scatter("wolves", wild({ kind = "wolf", slots = { 768, 768 }, density = 0.04, mask = forest, max_slope = 30 }))

scatter("towers", { kind = "tower", slots = { 1024, 1024 }, site = village, distance = 0 })
scatter("chests", { kind = "chest", slots = { 1032, 1034 }, density = 2, site = village, distance = { 8, 11 } })
scatter("crates", { kind = "crate", slots = { 1040, 1047 }, density = 5, site = village, distance = { 13, 17 } })
scatter("houses", { kind = "house", slots = { 1056, 1064 }, density = 7, site = village, distance = { 26, 38 } })
scatter("crops", { kind = "crop", slots = { 1088, 1135 }, density = 30, site = village, distance = { 47, 54 } })

scatter("camps", { kind = "camp", slots = { 1280, 1280 }, site = outpost, distance = 0, avoid = { village } })
scatter("enemies", {
    kind = "enemy", slots = { 1288, 1293 }, density = 4, site = outpost, distance = { 6, 14 }, avoid = { village },
})

-- Travellers are counted for each district of 32,768 m, not for each column.
scatter("merchants", { kind = "merchant", slots = { 2048, 2063 }, density = 9, min_height = 0.5 })

-- One of each generated kind beside the spawn point, by name.

place("first-chest", {
    kind = "chest", x = 10, z = 4,
    props = { items = { { kind = "wood", count = 12 }, { kind = "stone", count = 4 }, { kind = "ore", count = 3 } } },
})
place("first-crate", { kind = "crate", x = 12, z = -3, yaw = 20 })
place("first-tree", { kind = "tree", x = -9, z = 8 })
place("first-rock", { kind = "rock", x = -6, z = -10 })
place("first-grass", { kind = "grass", x = 3, z = 5 })
place("first-crop", { kind = "crop", x = 4, z = 14 })
place("first-house", { kind = "house", x = 22, z = 18, yaw = 45 })
place("first-door", { kind = "door", x = 19.28, z = 15.28, yaw = 45 })
place("first-tower", { kind = "tower", x = -24, z = -22 })
place("first-merchant", { kind = "merchant", x = 6, z = -8 })
place("first-camp", { kind = "camp", x = -38, z = 30 })
place("first-enemy", { kind = "enemy", x = -33, z = 26 })

-- A wolf that leaves new players in peace, and a boat on the nearest lake.

place("first-wolf", { kind = "wolf", x = -240, z = 180 })
place("first-boat", { kind = "boat", x = 660, y = -0.3, z = -344 })

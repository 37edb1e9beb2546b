-- Caravans: six towns on a steppe. Each makes one good and uses up the other two.

world({ name = "caravans", seed = 11, spawn = { x = 0, z = 12 } })

terrain({
    height = 60,
    layers = {
        { size = 900, amplitude = 14, octaves = 3 },
        { size = 2500, amplitude = 160, octaves = 4, ridged = true, mask = { size = 9000, above = 0.3, fade = 0.4 } },
    },
})

kind("player", {
    props = {
        gold = { type = "integer", min = 0, initial = 200, items = true, seen_by = "self" },
        goods = { type = "map", max_count = 3, items = true, seen_by = "self" },
    },
})

kind("caravan", {
    body = { speed = 4, radius = 1, height = 2.4 },
    think = 1,
    props = {
        owner = { type = "id", indexed = true },
        goods = { type = "map", max_count = 1, items = true },
        bound_for = { type = "id" },
        next_stop = { type = "map", seen_by = "server" },
    },
})

---@param width number
---@param height number
---@param roof_colour string
---@return terrane.KindDeclaration
local function building(width, height, roof_colour)
    local walls = { shape = "box", size = { x = width, y = height + 2, z = width }, at = { y = -2 } }
    local roof = { shape = "roof", size = { x = width + 1, y = width / 2, z = width + 1 }, at = { y = height } }
    roof.colour = roof_colour
    return { colliders = { walls }, far = { cover = "settlement", colour = "#e0cfa8", shapes = { walls, roof } } }
end

kind("house", building(7, 3.5, "#a2492f"))

-- A town is its market hall. A rate belongs to a kind, so there is a kind for each product.
for _, sort in ipairs({
    { kind = "farm-town", makes = "grain", roof = "#d9b23c" },
    { kind = "mine-town", makes = "iron", roof = "#44536b" },
    { kind = "loom-town", makes = "cloth", roof = "#8c3f7a" },
}) do
    local town = building(8, 14, sort.roof)
    town.far.level = 2
    town.props = {}
    for _, good in ipairs({ "grain", "iron", "cloth" }) do
        local makes = good == sort.makes
        town.props[good] = {
            type = "integer",
            min = 0,
            max = 200,
            initial = makes and 140 or 60,
            rate = makes and { step = 1, every = 30 } or { step = -1, every = 60 },
        }
    end
    kind(sort.kind, town)
end

kind("poplar", {
    colliders = { { shape = "cylinder", radius = 0.3, height = 4 } },
    far = {
        cover = "forest",
        shapes = { { shape = "cone", radius = 1.8, height = 12, at = { y = -0.5 }, colour = "#3f6b35" } },
    },
})

scatter("groves", {
    kind = "poplar",
    slots = { 0, 63 },
    density = 40,
    mask = { size = 500, above = 0.2 },
    scale = { 0.75, 1.25 },
    keep_clear = 20,
})

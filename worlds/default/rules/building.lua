-- Building, moving and destroying.

local items = require("lib.items")
local land = require("lib.land")

---@type table<string, Amount>
local costs = {
    crate = { item = "wood", count = 1 },
    chest = { item = "wood", count = 1 },
    crop = { item = "wood", count = 1 },
    wall = { item = "wood", count = 1 },
    claim = { item = "wood", count = 2 },
    house = { item = "wood", count = 4 },
    tower = { item = "wood", count = 4 },
    furnace = { item = "stone", count = 2 },
}
local buildings = { "crate", "chest", "crop", "claim", "house", "tower", "furnace", "wall" }
local holdings_per_reply = 16 -- A reply has at most 512 bytes.
local doorway_m = 3.85 -- From a house's middle, in world.lua.

---@param house terrane.Object
local function hang_door(house)
    local at, yaw = house.position, math.rad(house.rotation.yaw)
    local doorway = { x = at.x - doorway_m * math.sin(yaw), y = at.y, z = at.z - doorway_m * math.cos(yaw) }
    house.door = terrane.spawn("door", doorway, { owner = house.owner }, house.rotation).id
end

-- What a handler returns is the player's reply: here, the new object's id.
terrane.on_action("build", { position = true, reach = 24 }, function(player, _, request)
    local kind = request.arguments.kind
    if not costs[kind] then
        terrane.refuse("you can build one of: " .. table.concat(buildings, ", "))
    end
    land.need_right(player, request.position)
    items.remove(player.inventory, costs[kind])
    local built = terrane.spawn(kind, request.position, { owner = player.id }, request.rotation)
    if kind == "claim" then
        land.stake(built)
    elseif kind == "house" then
        hang_door(built)
    end
    return built.id
end)

terrane.on_action("move", { target = "crate", position = true, reach = 8 }, function(player, crate, request)
    land.need_right(player, crate)
    land.need_right(player, request.position)
    crate:move(request.position, request.rotation)
end)

terrane.on_action("destroy", { target = buildings, reach = 8 }, function(player, thing)
    land.need_right(player, thing)
    thing:destroy()
end)

-- `owner` is indexed, so this finds them anywhere in the world without a scan.
terrane.on_action("holdings", {}, function(player, _, request)
    local skip = request.arguments.skip or 0
    if math.type(skip) ~= "integer" or skip < 0 then
        terrane.refuse("skip is a whole number from 0")
    end
    local owned, page = terrane.lookup("owner", player.id), {}
    for index = 1, math.min(#owned - skip, holdings_per_reply) do
        page[index] = { id = owned[skip + index].id, kind = owned[skip + index].kind }
    end
    return { total = #owned, objects = page }
end)

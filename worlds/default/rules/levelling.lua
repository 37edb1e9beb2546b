-- Levelling a building site.

local land = require("lib.land")

local radius_m, bank_m = 8, 4
local reach_m = radius_m + bank_m + 3 -- The ground slopes on to the next point of its 2 m lattice.
local rooted = { tree = true, rock = true, grass = true, crop = true }

terrane.on_action("level", { position = true, reach = 24 }, function(player, _, request)
    local site = { x = request.position.x, z = request.position.z } -- On the ground, whatever height was asked for.
    land.need_right(player, site, reach_m)
    terrane.level_ground(site, radius_m, bank_m)
    for _, thing in ipairs(terrane.find(site, reach_m)) do
        local at = thing.position
        if rooted[thing.kind] and at.y ~= terrane.height(at.x, at.z) then
            thing:move({ x = at.x, z = at.z })
        end
    end
    return terrane.height(site.x, site.z)
end)

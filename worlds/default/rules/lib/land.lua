-- Who may change the land. claims.lua keeps the claims themselves.

local land = {}

land.claim_radius_m = 16 -- The claim's area in world.lua.
land.upkeep_every_s = 3600

---Refuses if someone else's claim covers the place.
---@param player terrane.Object
---@param place terrane.Place
---@param margin_m? number How far to stay from a claim's edge as well.
function land.need_right(player, place, margin_m)
    for _, claim in ipairs(terrane.near(place, land.claim_radius_m + (margin_m or 0), "claim")) do
        if claim.owner ~= player.id then
            terrane.refuse("someone else has claimed this land")
        end
    end
end

return land

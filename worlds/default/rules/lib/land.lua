-- Who may change the land. claims.lua keeps the claims themselves.

local land = {}

land.claim_radius_m = 16 -- The claim's area in world.lua.
land.upkeep_every_s = 3600

---Refuses if someone else's claim covers the place.
---@param player terrane.Object
---@param place terrane.Place
---@param radius_m? number How far around the place the change reaches.
function land.need_right(player, place, radius_m)
    for _, claim in ipairs(terrane.find(place, land.claim_radius_m + (radius_m or 0), "claim")) do
        if claim.owner ~= player.id then
            terrane.refuse("someone else has claimed this land")
        end
    end
end

---Claims never overlap, so no two draw on one chest, and it does not matter whose timer runs first.
---@param claim terrane.Object One that was just spawned.
function land.stake(claim)
    if #terrane.find(claim, 2 * land.claim_radius_m, "claim") > 1 then
        terrane.refuse("it would overlap another claim")
    end
    claim:set_timer("upkeep", land.upkeep_every_s)
end

return land

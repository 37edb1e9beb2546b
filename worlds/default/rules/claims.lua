-- A claim keeps others from building on its land, for as long as a chest there pays its upkeep.
-- land.stake sets the first timer. Timers run whether or not anyone is near, and may reach unloaded chests.

local items = require("lib.items")
local land = require("lib.land")

local upkeep = { item = "wood", count = 1 }

terrane.on_timer("claim", "upkeep", function(claim)
    for _, chest in ipairs(terrane.find(claim, land.claim_radius_m, "chest")) do
        if items.count(chest.items, upkeep.item) >= upkeep.count then
            items.remove(chest.items, upkeep)
            claim:set_timer("upkeep", land.upkeep_every_s)
            return
        end
    end
    claim:destroy()
end)

---@param event string
---@return fun(claim: terrane.Object, player: terrane.Object)
local function greet_with(event)
    return function(claim, player)
        local owner = terrane.object(claim.owner)
        terrane.send(player, event, { claim = claim.id, owner = owner and owner.name })
    end
end

terrane.on_enter("claim", greet_with("welcome"))
terrane.on_exit("claim", greet_with("farewell"))

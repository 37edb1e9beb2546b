-- A furnace turns one ore into one ingot each hour. Its timer runs as of its due time, loaded or not, and before any
-- later action on the furnace: ore that is put in now gains nothing from the hours that have passed.

local items = require("lib.items")

local at_furnace = { target = "furnace", reach = 8 }
local smelting_s = 3600

---Keeps the timer set for just as long as there is ore.
---@param furnace terrane.Object
local function tend(furnace)
    if items.count(furnace.items, "ore") == 0 then
        furnace:cancel_timer("smelt")
    elseif not furnace:time_left("smelt") then
        furnace:set_timer("smelt", smelting_s)
    end
end

terrane.on_timer("furnace", "smelt", function(furnace)
    items.remove(furnace.items, { item = "ore", count = 1 })
    items.add(furnace.items, { { kind = "ingot", count = 1 } })
    tend(furnace)
end)

terrane.on_action("put", at_furnace, function(player, furnace, request)
    if items.amount(request.arguments).item ~= "ore" then
        terrane.refuse("a furnace takes only ore")
    end
    items.move(player.inventory, furnace.items, request.arguments)
    tend(furnace)
end)

terrane.on_action("take", at_furnace, function(player, furnace, request)
    items.move(furnace.items, player.inventory, request.arguments)
    tend(furnace)
end)

terrane.on_destroy("furnace", items.spill)

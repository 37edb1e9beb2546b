-- Felling trees and breaking rocks. building.lua has the `destroy` of other kinds.

local items = require("lib.items")
local land = require("lib.land")

local yields = {
    tree = { { kind = "wood", count = 4 } },
    rock = { { kind = "stone", count = 2 }, { kind = "ore", count = 1 } },
}

---Takes one axe out before changing it, as it may share its stack.
---@param inventory Stack[]
local function wear_axe(inventory)
    local used = items.remove(inventory, { item = "axe", count = 1 })
    used[1].wear = (used[1].wear or 0) + 1
    items.add(inventory, used)
end

terrane.on_action("destroy", { target = { "tree", "rock" }, reach = 8 }, function(player, thing)
    land.need_right(player, thing)
    items.add(player.inventory, yields[thing.kind])
    if thing.kind == "tree" and items.count(player.inventory, "axe") > 0 then
        wear_axe(player.inventory)
    end
    thing:destroy()
end)

-- Chests. world.lua declares that `items` is seen by the players in `openers`, so nobody else is ever sent it.
-- The server has checked the target's kind and distance before a handler runs.

local items = require("lib.items")

local at_chest = { target = "chest", reach = 8 }
local max_openers = 16 -- Their max_count in world.lua.

---@return integer? index The player's place among the chest's openers.
local function find_opener(chest, player)
    for index, id in ipairs(chest.openers) do
        if id == player.id then
            return index
        end
    end
end

local function need_opener(chest, player)
    if not find_opener(chest, player) then
        terrane.refuse("open the chest first")
    end
end

terrane.on_action("open", at_chest, function(player, chest)
    if not find_opener(chest, player) then
        table.insert(chest.openers, player.id)
    end
    if #chest.openers > max_openers then
        table.remove(chest.openers, 1)
    end
    chest.opened = true
end)

terrane.on_action("close", at_chest, function(player, chest)
    local index = find_opener(chest, player)
    if index then
        table.remove(chest.openers, index)
    end
    chest.opened = #chest.openers > 0
end)

terrane.on_action("take", at_chest, function(player, chest, request)
    need_opener(chest, player)
    items.move(chest.items, player.inventory, request.arguments)
end)

terrane.on_action("put", at_chest, function(player, chest, request)
    need_opener(chest, player)
    items.move(player.inventory, chest.items, request.arguments)
end)

terrane.on_destroy("chest", items.spill)

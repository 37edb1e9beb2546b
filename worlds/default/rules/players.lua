-- What a new player starts with.

local items = require("lib.items")

terrane.on_join(function(player, is_new)
    if is_new then
        items.add(player.inventory, {
            { kind = "wood", count = 8 },
            { kind = "axe", count = 1, maker = player.name, wear = 0 },
        })
    end
end)

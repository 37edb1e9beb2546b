-- Items on the ground, which anyone can see and take.

local items = require("lib.items")

local at_pile = { target = "pile", reach = 8 }

terrane.on_action("drop", {}, function(player, _, request)
    local pile = terrane.spawn("pile", player.position)
    items.move(player.inventory, pile.items, request.arguments)
    return pile.id
end)

terrane.on_action("put", at_pile, function(player, pile, request)
    items.move(player.inventory, pile.items, request.arguments)
end)

terrane.on_action("take", at_pile, function(player, pile, request)
    items.move(pile.items, player.inventory, request.arguments)
    if #pile.items == 0 then
        pile:destroy()
    end
end)

-- Copy this into the rules/ of the default world. See docs/live-game.md.
local items = require("lib.items")

---@param order { id: string, account: string, item: string, count: integer }
terrane.on_call("grant", function(order)
    local player = terrane.player(order.account) or terrane.refuse("no such account")
    local amount = items.amount(order)
    items.add(player.inventory, { { kind = amount.item, count = amount.count } })
    terrane.emit("granted", order)
    return items.count(player.inventory, amount.item)
end)

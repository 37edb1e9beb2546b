-- Trading. A player has one offer at a time. Nothing is set aside for it, so accepting checks both inventories.

local items = require("lib.items")

local at_player = { target = "player", reach = 8 }

---@param a Amount
---@param b Amount
---@return boolean
local function same(a, b)
    return a.item == b.item and a.count == b.count
end

terrane.on_action("offer", at_player, function(player, buyer, request)
    local give, want = items.amount(request.arguments.give), items.amount(request.arguments.want)
    if buyer == player then
        terrane.refuse("you cannot trade with yourself")
    end
    items.need(player.inventory, give)
    player.offer = { to = buyer.id, give = give, want = want }
    terrane.send(buyer, "offer", { from = player.name, id = player.id, give = give, want = want })
end)

-- The buyer repeats the terms as they were offered, so the seller cannot switch them at the last moment.
terrane.on_action("accept", at_player, function(player, seller, request)
    local give, want = items.amount(request.arguments.give), items.amount(request.arguments.want)
    local offer = seller.offer
    if offer.to ~= player.id or not same(offer.give, give) or not same(offer.want, want) then
        terrane.refuse("there is no such offer")
    end
    -- Both are taken out first, which may make the room for what comes in.
    local goods, payment = items.remove(seller.inventory, give), items.remove(player.inventory, want)
    items.add(player.inventory, goods)
    items.add(seller.inventory, payment)
    seller.offer = {}
    terrane.send(seller, "traded", { with = player.name, give = give, want = want })
end)

terrane.on_leave(function(player)
    player.offer = {}
end)

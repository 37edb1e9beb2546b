-- Buying and selling in a town, and the backend's festival.

local market = require("lib.market")

terrane.on_action("prices", market.at_town, function(_, town)
    return market.prices(town)
end)

terrane.on_action("buy", market.at_town, function(player, town, request)
    local lot = market.lot(request.arguments)
    if town[lot.good] < lot.count then
        terrane.refuse(("%s has only %d %s"):format(town.name, town[lot.good], lot.good))
    end
    local gold = market.asks(town, lot)
    market.charge(player, gold)
    town[lot.good] = town[lot.good] - lot.count
    player.goods[lot.good] = (player.goods[lot.good] or 0) + lot.count
    return gold
end)

terrane.on_action("sell", market.at_town, function(player, town, request)
    local lot = market.lot(request.arguments)
    market.take_from(player, lot)
    return market.sell(town, lot, player)
end)

-- A town uses up all it has of one good, and everyone hears of the price.
---@param festival { town: string, good: string }
terrane.on_call("festival", function(festival)
    local town = market.town_named(festival.town)
    market.check_good(festival.good)
    town[festival.good] = 0
    terrane.send_all("festival", { town = town.name, good = festival.good })
    return market.prices(town)[festival.good]
end)

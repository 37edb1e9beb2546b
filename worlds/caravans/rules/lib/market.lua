-- What goods cost. A price follows from a town's stock and the time, so it drifts with nothing running.

local market = {}

market.towns = { "farm-town", "mine-town", "loom-town" }
market.at_town = { target = market.towns, reach = 16 }

---@type table<string, integer>
local usual_prices = { grain = 4, iron = 10, cloth = 7 }
local full_stock = 200 -- The props' max in world.lua.
local season_s = 7200
local town_margin = 0.1
local largest_lot = 100

---@class caravans.Lot
---@field good string
---@field count integer

---@param good any
function market.check_good(good)
    if not usual_prices[good] then
        terrane.refuse("the goods are grain, iron and cloth")
    end
end

---@param arguments table<string, any> As a client sent them.
---@return caravans.Lot
function market.lot(arguments)
    local count = arguments.count
    market.check_good(arguments.good)
    if math.type(count) ~= "integer" or count < 1 or count > largest_lot then
        terrane.refuse("count is a whole number from 1 to " .. largest_lot)
    end
    return { good = arguments.good, count = count }
end

---@param name any
---@return terrane.Object
function market.town_named(name)
    local town = type(name) == "string" and name ~= "" and #name <= 128 and terrane.object(name)
    for _, kind in ipairs(market.towns) do
        if town and town.kind == kind then
            return town
        end
    end
    terrane.refuse("there is no such town")
end

---Half the usual price when the stores are full and twice when they are empty, give or take the town's season.
---@param town terrane.Object
---@param good string
---@param stock number
---@return number gold
local function worth(town, good, stock)
    local season = math.sin(2 * math.pi * terrane.now() / season_s + town.id % 100 + usual_prices[good])
    return usual_prices[good] * 2 ^ (1 - 2 * math.min(stock, full_stock) / full_stock) * (1 + 0.15 * season)
end

---A lot is priced at the stock half-way through it, so buying and selling it back always loses.
---@param town terrane.Object
---@param lot caravans.Lot
---@return integer gold
function market.asks(town, lot)
    return math.ceil(lot.count * worth(town, lot.good, town[lot.good] - lot.count / 2) * (1 + town_margin))
end

---@param town terrane.Object
---@param lot caravans.Lot
---@return integer gold
function market.offers(town, lot)
    return math.floor(lot.count * worth(town, lot.good, town[lot.good] + lot.count / 2) * (1 - town_margin))
end

---@param town terrane.Object
---@return table<string, { stock: integer, buy: integer, sell: integer }> prices For a lot of ten.
function market.prices(town)
    local prices = {}
    for good in pairs(usual_prices) do
        local lot = { good = good, count = 10 }
        prices[good] = { stock = town[good], buy = market.asks(town, lot), sell = market.offers(town, lot) }
    end
    return prices
end

---@param player terrane.Object
---@param gold integer
function market.charge(player, gold)
    if player.gold < gold then
        terrane.refuse(("that costs %d gold, and you have %d"):format(gold, player.gold))
    end
    player.gold = player.gold - gold
end

---@param player terrane.Object
---@param lot caravans.Lot
function market.take_from(player, lot)
    local left = (player.goods[lot.good] or 0) - lot.count
    if left < 0 then
        terrane.refuse(("you do not have %d %s"):format(lot.count, lot.good))
    end
    player.goods[lot.good] = left > 0 and left or nil
end

---What does not fit in the town's stores is paid for at the lowest price, and lost.
---@param town terrane.Object
---@param lot caravans.Lot
---@param seller terrane.Object Online or not.
---@return integer gold
function market.sell(town, lot, seller)
    local gold = market.offers(town, lot)
    town[lot.good] = math.min(town[lot.good] + lot.count, full_stock)
    seller.gold = seller.gold + gold
    return gold
end

return market

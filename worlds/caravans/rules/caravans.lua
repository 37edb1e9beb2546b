-- A hired caravan takes a lot to another town and sells it there. A timer moves it, one leg at a time, so it arrives at
-- the same moment whether or not anyone watches. Its walk between two stops is only for show.

local market = require("lib.market")

local speed = 4 -- Its body's, in world.lua.
local leg_m = 120
local gate_m = 10 -- From the middle of a market hall.
local gold_per_km = 10
local most_caravans = 3

---@param from terrane.Position
---@param town terrane.Object
---@return number metres
local function way_to(from, town)
    return math.max(0, math.sqrt((town.position.x - from.x) ^ 2 + (town.position.z - from.z) ^ 2) - gate_m)
end

---@param caravan terrane.Object
local function start_leg(caravan)
    local town = terrane.object(caravan.bound_for)
    local from, to = caravan.position, town.position
    local left_m = way_to(from, town)
    local metres = math.min(left_m, leg_m)
    local share = metres / (left_m + gate_m)
    caravan.next_stop = { x = from.x + (to.x - from.x) * share, z = from.z + (to.z - from.z) * share }
    caravan:set_timer("leg", metres / speed, left_m <= leg_m)
end

---@param caravan terrane.Object
local function arrive(caravan)
    local town, owner = terrane.object(caravan.bound_for), terrane.object(caravan.owner)
    local good, count = next(caravan.goods)
    local news = { account = owner.name, town = town.name, good = good, count = count }
    news.gold = market.sell(town, { good = good, count = count }, owner)
    caravan:destroy()
    terrane.send(owner, "arrived", news)
    terrane.emit("arrived", news)
end

terrane.on_action("hire", market.at_town, function(player, town, request)
    local lot, goal = market.lot(request.arguments), market.town_named(request.arguments.to)
    if goal == town then
        terrane.refuse("you are in " .. town.name)
    elseif #terrane.lookup("owner", player.id) >= most_caravans then
        terrane.refuse(("you have %d caravans on the road"):format(most_caravans))
    end
    local metres = way_to(player.position, goal)
    local fee = math.ceil(metres / 1000 * gold_per_km)
    market.take_from(player, lot)
    market.charge(player, fee)
    local props = { owner = player.id, bound_for = goal.id, goods = { [lot.good] = lot.count } }
    local caravan = terrane.spawn("caravan", player, props)
    start_leg(caravan)
    return { id = caravan.id, fee = fee, seconds = metres / speed }
end)

terrane.on_timer("caravan", "leg", function(caravan, is_last)
    caravan:move(caravan.next_stop)
    if is_last then
        arrive(caravan)
    else
        start_leg(caravan)
    end
end)

terrane.on_think("caravan", function(caravan)
    caravan:go_to(caravan.next_stop)
end)

-- Fells trees and breaks rocks. When bots want the same one, the winner gets its yield and the others get nothing.

local items = require("lib.items")

local yields = { tree = { item = "wood", count = 4 }, rock = { item = "stone", count = 2 } }
local wanted, shift_s, speed_m_per_s, reach_m = 3, 15, 5, 5

---One of the nearest that can be reached in time. The larger the crowd, the more widely it spreads.
---@return bot.Object?
local function choose()
    local choices = {}
    for _, thing in ipairs(bot.find(nil, reach_m + (shift_s - bot.elapsed()) * speed_m_per_s)) do
        if yields[thing.kind] and #choices < bot.count then
            table.insert(choices, thing)
        end
    end
    return choices[math.random(math.max(#choices, 1))]
end

---@param thing bot.Object
---@return boolean # False if someone else was faster.
local function gather(thing)
    local yield = yields[thing.kind]
    local before = items.carried(yield.item)
    bot.walk_to(thing, reach_m)
    if math.abs(thing.position.y - bot.player.position.y) > reach_m then
        bot.walk_to(thing) -- On a steep slope, since the server measures reach in three dimensions.
    end
    local done, reason = bot.act("destroy", { target = thing })
    bot.expect(not thing.in_view, reason or "what was destroyed is gone")
    bot.expect(items.carried(yield.item) == before + (done and yield.count or 0), "only the winner gets the yield")
    return done ~= nil
end

local heading = math.random() * 2 * math.pi
local gathered = 0
while gathered < wanted and bot.elapsed() < shift_s do
    local thing, here = choose(), bot.player.position
    if not thing then
        bot.walk_to({ x = here.x + 10 * math.cos(heading), z = here.z + 10 * math.sin(heading) }, 5)
    elseif gather(thing) then
        gathered = gathered + 1
    end
end

local total = 0
for _, count in ipairs(bot.sync(gathered)) do
    total = total + count
end
if bot.index == 1 then
    bot.log("trees and rocks gathered:", total)
end

-- Bots pair up in boats. One drives over the region border at x = 2,048 m, and the other is carried.

local scene = require("lib.scene")

bot.need(bot.count + bot.count % 2)
local drives, pair = bot.index % 2 == 1, (bot.index + 1) // 2
local border_x, lane_z = 2048, -1900 + pair % 40 * 3
local quay_x, goal = border_x - 24, { x = border_x + 24, z = lane_z }

scene.teleport(quay_x, lane_z + 2, -1)
local launched = drives and scene.spawn("boat", quay_x, lane_z, 0)
if launched then
    bot.expect(bot.act("board", { target = launched }) == "driver", "the first aboard drives")
end
local boat = scene.await(bot.sync(launched and launched.id)[2 * pair - 1])
if not drives then
    bot.expect(bot.act("board", { target = boat }) == "passenger", "the second is a passenger")
end
bot.sync()

local function is_aboard_at_goal()
    local at = boat.position
    local is_there = math.abs(at.x - goal.x) < 0.1 and math.abs(at.z - goal.z) < 0.1
    return is_there and bot.player.parent == boat and bot.player:distance(boat) < 1
end

if drives then
    bot.walk_to(goal)
end
bot.sync()
bot.expect(bot.wait(is_aboard_at_goal), "both crossed the border aboard")
bot.reconnect()
bot.expect(bot.wait(is_aboard_at_goal), "a rider who logs in again is still aboard")
bot.sync()

bot.expect(bot.act("leave"))
bot.walk_to({ x = goal.x, z = goal.z + 4 })
bot.expect(not bot.player.parent and bot.player:distance(boat) > 3, "a swimmer leaves the boat behind")
bot.sync()
if drives then
    bot.expect(bot.admin("destroy", boat))
end

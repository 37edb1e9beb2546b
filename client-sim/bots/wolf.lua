-- A wolf ignores the nearest player, who hides behind a tower, and chases the nearest that it can see.

local scene = require("lib.scene")

bot.need(3)
local tower = scene.await("first-tower").position
local hider, prey = 1, 2
local starts = { [hider] = { x = -4, z = 0 }, [prey] = { x = 4, z = 12 } }
local start = starts[bot.index] or { x = 24, z = 0 } -- The rest are in sight, but further off.
scene.teleport(tower.x + start.x, tower.z + start.z)
bot.sync()

local wolf = scene.await(bot.sync(bot.index == hider and scene.spawn("wolf", tower.x + 4, tower.z).id or nil)[hider])

local function is_caught()
    return wolf:distance(bot.player) < 2.5
end

if bot.index == prey then
    bot.expect(bot.wait(is_caught), "the wolf comes to the nearest player that it sees")
    bot.walk_to({ x = tower.x + 4, z = tower.z + 32 })
    bot.expect(bot.wait(is_caught), "the wolf follows")
end
bot.sync()
bot.expect(is_caught() == (bot.index == prey), "the wolf chases only one")
bot.sync()
if bot.index == hider then
    bot.expect(bot.admin("destroy", wolf))
end

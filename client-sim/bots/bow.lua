-- The first bot shoots a running wolf where its screen shows it. The second is what the wolf runs after.

local scene = require("lib.scene")

bot.need(2)
local archer, runner = 1, 2
local tower = scene.await("first-tower")
local track_x = tower.position.x + 6

---@param position bot.Position
---@param height number How far above it to aim.
---@return table reply
local function shoot(position, height)
    return bot.expect(bot.act("shoot", { position = { x = position.x, y = position.y + height, z = position.z } }))
end

-- The others watch from behind the archer, whom the wolf finds further off than the runner.
local starts = { [archer] = { x = 14, z = -4 }, [runner] = { x = 0, z = -12 } }
local start = starts[bot.index] or { x = 18, z = -4 }
scene.teleport(track_x + start.x, start.z)
bot.sync()
local wolf = scene.await(bot.sync(bot.index == archer and scene.spawn("wolf", track_x, -14).id or nil)[archer])

if bot.index == runner then
    bot.walk_to({ x = track_x, z = 16 })
elseif bot.index == archer then
    bot.expect(bot.wait(function()
        return wolf.drawn_position.z > -4
    end))
    local reply = shoot(wolf.drawn_position, 0.5)
    bot.expect(reply.hit == "wolf" and reply.id == wolf.id, "the arrow hits the wolf, not the " .. reply.hit)
    bot.expect(not wolf.alive and bot.object(reply.corpse), "it leaves a corpse")
    bot.wait(0.5) -- Until it lies still, also in the past that a shot is rewound to.
    bot.expect(shoot(wolf.position, 0.5).id ~= wolf.id, "an arrow passes through the dead")
    bot.expect(shoot(tower.position, 8).id == tower.id, "a tower stops an arrow")
    bot.expect(shoot(bot.player.position, -1).hit == "ground", "so does the ground")
    bot.expect(shoot(bot.player.position, 50).hit == "nothing", "the sky does not")
    bot.expect(bot.admin("destroy", wolf))
end

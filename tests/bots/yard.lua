-- Plays the world in yard/: a cellar, a door, a crow, a leap, a speed from a prop, and a loaded cart with two riders.

bot.need(2)
local me, expect = bot.player, bot.expect

local function see(name)
    return expect(bot.wait(function()
        return bot.object(name)
    end))
end

local function await(condition, message)
    expect(bot.wait(condition), message)
end

local function is_near(a, b)
    return math.abs(a - b) < 0.05
end

local cart, turret = see("cart"), see("turret")
if bot.index == 1 then
    bot.move({ z = 5 }, 2.6)
    await(function()
        return is_near(me.position.y, -3)
    end, "the ramp leads down into the cellar")
    bot.move({ x = 5 }, 0.8)
    expect(me.position.x < 2.05 and is_near(me.position.y, -3), "the earth is its wall")
    local below = expect(bot.act("sound", { position = { x = -1, y = 0, z = 14 } }))
    expect(below.kind == "cellar" and is_near(below.y, -3), "a ray passes the cut-out and meets the floor")
    bot.move({ z = -5 }, 2.4)
    await(function()
        return is_near(me.position.y, 0)
    end, "and up again")
    expect(bot.act("load", { target = cart }))
    expect(bot.act("board", { target = cart }))
else
    local crow = see("crow")
    expect(bot.act("call", { target = crow, position = { x = -5, y = 15, z = -10 } }))
    expect(bot.admin("set", me, "pace=20"))
    bot.walk_to({ x = 10, z = -2 })
    bot.move({ z = 20 }, 0.5)
    await(function()
        return is_near(me.position.z, -0.5)
    end, "a shut door stops a runner")
    expect(bot.act("open", { target = see("door") }))
    bot.move({ z = 20 }, 1)
    await(function()
        return me.position.z > 15
    end, "an open one does not, and the prop sets the speed")
    expect(bot.act("leap"))
    await(function()
        return me.position.y > 5
    end, "an impulse lifts a player")
    expect(crow.position.y > 14.5, "the crow stays up")
end
bot.sync()
if bot.index == 2 then
    expect(bot.act("board", { target = cart }))
end
bot.sync()
if bot.index == 1 then
    bot.walk_to({ x = 20, z = -25 })
else
    bot.reconnect("crash")
end
bot.sync()
await(function()
    return is_near(turret.position.z, -25) and is_near(turret.position.y, 3) and is_near(bot.player.position.z, -25)
end, "the riders and the turret on the crate came along")
local above = expect(bot.act("sound", { position = cart.position }))
expect(above.kind == "turret" and is_near(above.y, 4), "a ray meets the turret")
expect(above.count == 5, "an overlap finds the cart, its load and its riders")
bot.sync()

-- What the shipped scripts leave out: a full boat, a door with somebody in it, a critter, and a shot at an enemy.

bot.need(3)

local function start_at(x, y, z)
    bot.expect(bot.admin("teleport", bot.account, x, y, z))
    bot.expect(bot.wait(function()
        return bot.player.position.x == x and bot.sees_all()
    end))
end

local function refusal(action, request)
    return select(2, bot.act(action, request)) or ""
end

if bot.index == 1 then
    start_at(19.25, "ground", 15.25 - 3)
    local door = { target = bot.object("first-door") }
    bot.expect(refusal("lock", door):find("owner"), "a door without an owner cannot be locked")
    bot.expect(bot.act("open", door))
    bot.walk_to(door.target, 0)
    bot.expect(refusal("close", door):find("in the way") and door.target.open, "a door closes on nobody")
elseif bot.index == 2 then
    start_at(-25, "ground", 26)
    local enemy = bot.object("first-enemy")
    local aim = { position = { x = -33, y = enemy.position.y + 1, z = 26 } }
    bot.expect(bot.expect(bot.act("shoot", aim)).corpse and not enemy.alive, "an arrow kills an enemy")
    bot.expect(not bot.expect(bot.act("shoot", aim)).corpse, "but only once")
else
    local id = bot.expect(bot.admin("spawn critter 0 ground -20")).object.id
    bot.expect(bot.wait(function()
        local critter = bot.object(id)
        return critter and critter:distance({ x = 0, z = -20 }) > 0.5
    end, 20))
end

start_at(660, -1, -348)
local boat = bot.object("first-boat")
local moored = boat.position
for turn, outcome in ipairs({ "driver", "passenger", "both seats are taken" }) do
    bot.sync()
    if bot.index == turn then
        local seat, reason = bot.act("board", { target = boat })
        bot.expect((seat or reason) == outcome, seat or reason)
    end
end
bot.sync()
if bot.index == 1 then
    bot.reconnect()
    bot.move({ z = -8 }, 0.5)
    bot.expect(math.abs(boat.position.z - moored.z + 4) < 0.1, "a driver who logs in again drives on")
elseif bot.index == 2 then
    bot.expect(not pcall(bot.walk_to, { x = 0, z = 0 }), "a passenger cannot walk")
    bot.expect(bot.object(bot.admin("object", bot.account).object.parent) == boat, "an operator sees the parent")
else
    bot.expect(refusal("leave"):find("not aboard"))
end

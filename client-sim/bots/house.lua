-- The first bot builds a house and locks its door. The others are kept out until it opens, and then all go upstairs.

local scene = require("lib.scene")

bot.need(2)
local is_owner, site = bot.index == 1, { x = 9, z = 27 }

---@return bot.Position # In the house's frame, where the doorway is at z = -4.
local function spot(x, z)
    return { x = site.x + x, z = site.z + z }
end

scene.teleport(site.x, site.z - 7)
local built
if is_owner then
    bot.expect(bot.admin("set", bot.account, 'inventory=[{"kind": "wood", "count": 4}]'))
    built = bot.expect(bot.act("build", { position = site, arguments = { kind = "house" } }))
    bot.expect(bot.act("lock", { target = bot.object(built).door }))
end
local house = scene.await(bot.sync(built)[1])
local door = scene.await(house.door)

if not is_owner then
    bot.expect(select(2, bot.act("open", { target = door })) == "it is locked", "a stranger cannot open it")
    bot.expect(not bot.act("unlock", { target = door }), "a stranger has no key")
    bot.move({ z = 5 }, 1.5)
    bot.expect(math.abs(bot.player.position.z - (door.position.z - 0.5)) < 0.05, "the shut door stops a stranger")
end
bot.sync()
if is_owner then
    bot.expect(bot.act("open", { target = door }))
end
bot.expect(bot.wait(function()
    return door.open
end))

bot.walk_to(spot(0, 3))
bot.expect(bot.player.position.y < house.position.y + 1, "the lower floor is the ground")
bot.walk_to(spot(2.3, 3))
bot.walk_to(spot(2.3, -2.5))
bot.walk_to(spot(-1, -2.5))
bot.expect(math.abs(bot.player.position.y - house.position.y - 3) < 0.01, "the ramp leads to the upper floor")

bot.sync()
if is_owner then
    bot.expect(bot.act("destroy", { target = house }))
    bot.expect(not door.in_view, "the door goes with its house")
end

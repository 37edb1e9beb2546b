-- Three bots, each with something in its way. `first-house` is at (22, 18), and its door is shut.

bot.need(3)
bot.expect(bot.count == 3)
bot.expect(not pcall(bot.need, 18), "there is a limit to recruits")

local function start_at(x, z)
    bot.expect(bot.admin("teleport", bot.account, x, "ground", z))
    bot.expect(bot.wait(function()
        return bot.player.position.x == x and bot.sees_all()
    end))
end

local function reaches(x, z)
    bot.walk_to({ x = x, z = z })
    return bot.player.position.x == x and bot.player.position.z == z
end

if bot.index == 1 then
    start_at(-12, 8)
    bot.expect(reaches(-6, 8), "round a tree that is dead ahead")
    start_at(-17, -22)
    bot.walk_to(bot.object("first-tower"))
    local ground = bot.player.position.y
    bot.move({}, 0.3, true)
    bot.expect(bot.player.position.y > ground + 0.5, "a jump leaves the ground")
elseif bot.index == 2 then
    start_at(17, 13)
    bot.expect(reaches(27, 23), "round a house")
else
    start_at(23, 19)
    local escaped, message = pcall(reaches, 27, 23)
    bot.expect(not escaped and message:find("stuck"), "not through a shut door")
    bot.expect(bot.act("open", { target = bot.object("first-door") }))
    bot.expect(reaches(27, 23), "out of the door, and round to the back")
end

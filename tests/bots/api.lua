-- Every call of the bot API, for two bots in the default world.

local function fails(part, ...)
    local ok, message = pcall(...)
    bot.expect(not ok and message:find(part, 1, true), message)
end

local function wood()
    for _, stack in ipairs(bot.player.inventory) do
        if stack.kind == "wood" then
            return stack.count
        end
    end
end

bot.expect(bot.count == 2 and bot.account == "bot-" .. bot.index and bot.player.name == bot.account)
local draws = bot.sync(math.random(1 << 40))
math.randomseed(1, bot.index)
bot.expect(draws[1] ~= draws[2] and draws[bot.index] == math.random(1 << 40))

local chest = bot.expect(bot.find("chest")[1])
bot.expect(chest == bot.object("first-chest") and chest == bot.object(chest.id) and chest.position.x == 10)
bot.expect(#bot.find("chest", 10) == 0 and #bot.find("chest", 11) == 1 and chest.items == nil)
bot.expect(bot.object(bot.expect(bot.admin("object first-chest")).object.id) == chest)
fails("no kind 'chset'", bot.find, "chset")
fails("no prop 'opend'", function() return chest.opend end)
fails("'item' does not belong", bot.act, "drop", { item = "wood" })
fails("cannot be sent", bot.act, "drop", { arguments = { item = chest } })
bot.expect(select(2, bot.admin("object", "no such thing")):find("no such thing"))

local result, reason = bot.act("open", { target = chest })
bot.expect(result == nil and type(reason) == "string", "10.8 m is out of reach")
bot.walk_to({ x = 4.5, z = -0.25 })
bot.expect(bot.player.position.x == 4.5 and bot.player.position.z == -0.25)
bot.expect(bot.act("open", { target = chest }) == true and chest.items[1].count == 12)

if bot.index == 1 then
    bot.expect(bot.act("say", { arguments = { text = "hello" } }))
end
bot.expect(bot.expect(bot.receive("chat")).text == "hello" and not bot.receive("chat", 0))
bot.expect(select(2, bot.wait(function() end, 0.1)) == "not true within 0.1 s")

local finish = bot.begin("drop", { arguments = { item = "wood", count = 1 } })
bot.reconnect("drop")
bot.expect(bot.object(bot.expect(finish())).kind == "pile" and wood() == 7, "it happened exactly once")
finish = bot.begin("drop", { arguments = { item = "wood", count = 1 } })
bot.reconnect("crash")
bot.expect(select(2, finish()):find("unknown") and wood() >= 6)

bot.expect(bot.admin("speed", bot.account, 0))
fails("stuck for 3 s at (4.5, -0.2)", bot.walk_to, { x = 50, z = 0 })

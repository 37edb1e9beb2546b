-- Buys grain in Ashford, and sends it to a festival in Ironhill that it never sees. It plays alone, on a new world.

local ashford = bot.expect(bot.object("Ashford"), "Ashford is in view")

---@param action string
---@param arguments? table<string, any>
---@return any result
---@return string? refusal
local function in_town(action, arguments)
    return bot.act(action, { target = ashford, arguments = arguments })
end

---@param gold integer
local function expect_gold(gold)
    bot.expect(bot.wait(function() return bot.player.gold == gold end), ("it has %d gold"):format(gold))
end

local start = bot.player.gold
local before = bot.expect(in_town("prices"))
local paid = bot.expect(in_town("buy", { good = "grain", count = 50 }))
local got = bot.expect(in_town("sell", { good = "grain", count = 10 }))
bot.expect(got * 5 < paid, "selling back loses")
bot.expect(not in_town("buy", { good = "iron", count = 50 }), "iron is too dear")
bot.expect(not in_town("hire", { good = "grain", count = 41, to = "Ironhill" }), "it has only 40")
bot.expect(not in_town("hire", { good = "grain", count = 40, to = "Ashford-house-1" }), "a house is no town")

local hired = bot.expect(in_town("hire", { good = "grain", count = 40, to = "Ironhill" }))
local purse = start - paid + got - hired.fee
expect_gold(purse)
bot.log(("40 grain leave for Ironhill, %.0f s away"):format(hired.seconds))
local caravan = bot.expect(bot.wait(function() return bot.object(hired.id) end), "the caravan is in view")
bot.expect(bot.wait(function() return caravan:distance(bot.player) > 1 end), "it walks while it is watched")

bot.expect(bot.admin("call", "festival", '{"town": "Ironhill", "good": "grain"}', "--key", "harvest-fair"))
bot.expect(bot.expect(bot.receive("festival")).town == "Ironhill")
bot.expect(bot.admin("time", "advance", hired.seconds))
local news = bot.expect(bot.receive("arrived"), "the caravan arrives")
expect_gold(purse + news.gold)
bot.expect(bot.player.gold > start, "the journey paid")
bot.expect(bot.admin("object", "Ironhill").object.props.grain > 30, "Ironhill has the grain")
bot.expect(not bot.admin("cell", 8, -6).loaded, "nobody was in Ironhill")
bot.expect(bot.admin("events").events[1].data.gold == news.gold, "the backend hears of it")
bot.expect(bot.admin("revert", "--cause", "hire").reverted == 0, "a revert would not refund a journey that has paid")
bot.log(("sold for %d; %d gold have become %d"):format(news.gold, start, bot.player.gold))

bot.expect(bot.admin("time", "advance", 3600))
local after = bot.expect(in_town("prices"))
bot.expect(after.grain.stock == 200 and after.iron.stock == 0 and after.iron.sell > before.iron.sell, "prices drift")
bot.log(("an hour later, ten iron fetch %d instead of %d"):format(after.iron.sell, before.iron.sell))

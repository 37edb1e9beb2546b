-- Bots pair up, meet, and swap axes. An axe bears its maker's name, so each can tell that it got the other's.
-- A bot with no partner within walking distance trades with a pile on the ground instead.

local items = require("lib.items")

local one_axe = { item = "axe", count = 1 }
local terms = { give = one_axe, want = one_axe }
local farthest_partner_m = 120

---@return string
local function maker_of_axe()
    bot.expect(items.carried("axe") == 1, "a trader has one axe")
    for _, stack in ipairs(bot.player.inventory) do
        if stack.kind == "axe" then
            return stack.maker
        end
    end
    return ""
end

local function trade_with_pile()
    local maker = maker_of_axe()
    local pile = bot.expect(bot.object(bot.expect(bot.act("drop", { arguments = one_axe }))), "the pile is in view")
    bot.expect(items.carried("axe") == 0 and items.count(pile.items, "axe") == 1, "the axe is in the pile alone")
    bot.expect(bot.act("take", { target = pile, arguments = one_axe }))
    bot.expect(maker_of_axe() == maker, "the same axe came back")
end

---@param partner_id integer
local function sell(partner_id)
    bot.expect(bot.act("offer", { target = partner_id, arguments = terms }))
    bot.expect(bot.receive("traded"))
end

local function buy()
    local offer = bot.expect(bot.receive("offer"))
    bot.expect(bot.act("accept", { target = offer.id, arguments = terms }))
    bot.expect(not bot.act("accept", { target = offer.id, arguments = terms }), "an offer is good only once")
end

local here, sells = bot.player.position, bot.index % 2 == 1
local traders = bot.sync({ id = bot.player.id, x = here.x, z = here.z, maker = maker_of_axe() })
local partner = traders[sells and bot.index + 1 or bot.index - 1]
if not partner or math.sqrt((partner.x - here.x) ^ 2 + (partner.z - here.z) ^ 2) > farthest_partner_m then
    return trade_with_pile()
end

bot.walk_to({ x = (here.x + partner.x) / 2, z = (here.z + partner.z) / 2 }, 3.5) -- Something may stand there.
bot.sync()
if sells then
    sell(partner.id)
else
    buy()
end
bot.expect(bot.wait(function()
    return maker_of_axe() == partner.maker
end))

-- Another player for the demo: it strolls about the spawn point, and answers a greeting.

local stops = { { x = 7, z = 8 }, { x = 14, z = 9 }, { x = 8, z = -4 }, { x = 1, z = 10 } }

for step = 1, math.huge do
    bot.walk_to(stops[step % #stops + 1], 1)
    local chat = bot.receive("chat", 4)
    if chat and chat.from ~= bot.account then
        bot.act("say", { arguments = { text = "Well met, " .. chat.from .. "!" } })
    end
end

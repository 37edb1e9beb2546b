-- Walks in ever new directions until it is stopped.

while true do
    local angle = math.random() * 2 * math.pi
    bot.move({ x = 5 * math.cos(angle), z = 5 * math.sin(angle) }, 5)
end

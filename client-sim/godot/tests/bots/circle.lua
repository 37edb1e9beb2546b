-- Walks in a small circle near the spawn point, never resting.

for step = 1, math.huge do
    local angle = bot.index + step * 0.5
    bot.move({ x = 3 * math.cos(angle), z = 3 * math.sin(angle) }, 0.5)
end

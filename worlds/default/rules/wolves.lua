-- A wolf chases the nearest player that it can see, and does no harm. Lua only chooses whom: the server steers.

local sight_m = 25
local most_looks = 8 -- In a crowd, a thought stays cheap.

---@param thing terrane.Object
---@param height number
---@return terrane.Position
local function above(thing, height)
    local at = thing.position
    return { x = at.x, y = at.y + height, z = at.z }
end

---@param wolf terrane.Object
---@return terrane.Object?
local function find_prey(wolf)
    local players = terrane.find(wolf, sight_m, "player")
    for index = 1, math.min(#players, most_looks) do
        local player = players[index]
        if wolf:distance(player) <= sight_m then
            local hit = terrane.ray(above(wolf, 0.8), above(player, 1.5), { ignore = wolf })
            if not hit or hit.object and hit.object.kind == "player" then
                return player
            end
        end
    end
end

terrane.on_think("wolf", function(wolf)
    local prey = wolf.alive and find_prey(wolf)
    if prey then
        wolf:follow(prey, 1.5)
    elseif wolf.goal then
        wolf:stop()
    end
end)

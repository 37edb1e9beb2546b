-- A sower fills a row of cells with timed objects: as it ends, it makes some, and a successor to make the rest.

local CELL = 128
local MOST_AT_ONCE = 250

---@param sower terrane.Object
---@param number integer
local function sow(sower, number)
    local at = { x = sower.position.x + number % 100, y = 0, z = sower.position.z + number // 100 % 100 }
    if sower.mixed and number % 3 == 1 then
        terrane.spawn("trap", at, { armed = false })
    elseif sower.mixed and number % 3 == 2 then
        terrane.spawn("well", at, { water = 5 })
    else
        terrane.spawn("bell", at):set_timer("ring", sower.due - terrane.now())
    end
end

terrane.on_destroy("sower", function(sower)
    local left = sower.left - math.min(sower.per_cell, MOST_AT_ONCE)
    for number = left + 1, sower.left do
        sow(sower, number)
    end
    if left > 0 then
        local x = sower.position.x + (left % sower.per_cell == 0 and CELL or 0)
        terrane.spawn("sower", { x = x, y = 0, z = sower.position.z }, {
            left = left, per_cell = sower.per_cell, due = sower.due, mixed = sower.mixed,
        })
    end
end)

terrane.on_timer("bell", "ring", function(bell)
    bell.rings = bell.rings + 1
end)

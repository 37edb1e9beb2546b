-- Killing, by hand and by bow. world.lua declares that the dead come back and that a corpse goes away.

local eye_m = 1.5
local range_m = 100

---@param victim terrane.Object
---@return integer corpse
local function kill(victim)
    victim.alive = false
    return terrane.spawn("corpse", victim.position, {}, victim.rotation).id
end

terrane.on_action("kill", { target = { "enemy", "wolf" }, reach = 8 }, function(_, victim)
    if not victim.alive then
        terrane.refuse("it is already dead")
    end
    return kill(victim)
end)

-- The position only aims: the arrow flies straight through it, to its full range.
terrane.on_action("shoot", { position = true, reach = 1000 }, function(player, _, request)
    local at, aim = player.position, request.position
    local eye = { x = at.x, y = at.y + eye_m, z = at.z }
    local x, y, z = aim.x - eye.x, aim.y - eye.y, aim.z - eye.z
    local length = math.sqrt(x * x + y * y + z * z)
    if length == 0 then
        terrane.refuse("aim away from your own eye")
    end
    local stretch = range_m / length
    local far = { x = eye.x + x * stretch, y = eye.y + y * stretch, z = eye.z + z * stretch }
    local hit = terrane.ray(eye, far, { ignore = player, rewind = true })
    local thing = hit and hit.object
    if not thing then
        return { hit = hit and "ground" or "nothing", position = hit and hit.position }
    end
    local is_prey = (thing.kind == "enemy" or thing.kind == "wolf") and thing.alive
    return { hit = thing.kind, id = thing.id, position = hit.position, corpse = is_prey and kill(thing) or nil }
end)

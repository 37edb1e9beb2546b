-- Doors. world.lua declares that `open` chooses a door's colliders. The server refuses to close one on somebody.

local at_door = { target = "door", reach = 8 }

terrane.on_action("open", at_door, function(player, door)
    if door.locked and door.owner ~= player.id then
        terrane.refuse("it is locked")
    end
    door.open = true
end)

terrane.on_action("close", at_door, function(_, door)
    door.open = false
end)

---@param locked boolean
---@return fun(player: terrane.Object, door: terrane.Object)
local function turn_key(locked)
    return function(player, door)
        if door.owner ~= player.id then
            terrane.refuse("only its owner has the key")
        end
        door.locked = locked
        door.open = door.open and not locked
    end
end

terrane.on_action("lock", at_door, turn_key(true))
terrane.on_action("unlock", at_door, turn_key(false))

terrane.on_destroy("house", function(house)
    local door = terrane.object(house.door)
    if door then
        door:destroy()
    end
end)

-- Building, moving and destroying.

local buildable = { house = true, tower = true, crate = true, chest = true, crop = true }
local destructible = { "tree", "rock", "crate", "house", "tower", "crop", "chest" }

-- What a handler returns is the player's reply: here, the new object's id.
terrane.on_action("build", { position = true, reach = 24 }, function(_, _, request)
    local kind = request.arguments.kind
    if not buildable[kind] then
        terrane.refuse("you can build a house, tower, crate, chest or crop")
    end
    return terrane.spawn(kind, request.position, {}, request.rotation).id
end)

terrane.on_action("move", { target = "crate", position = true, reach = 8 }, function(_, crate, request)
    crate:move(request.position, request.rotation)
end)

terrane.on_action("destroy", { target = destructible, reach = 8 }, function(_, thing)
    thing:destroy()
end)

terrane.on_action("open", { target = "door", reach = 3 }, function(_, door)
    door.open = true
end)

terrane.on_action("call", { target = "crow", position = true, reach = 100 }, function(_, crow, request)
    crow:go_to(request.position)
end)

terrane.on_action("leap", {}, function(player)
    player:push({ y = 12 })
end)

terrane.on_action("load", { target = "cart", reach = 100 }, function(_, cart)
    local crate = terrane.find(cart, 10, "crate")[1]
    crate:attach(cart, { y = 2 })
    terrane.find(cart, 10, "turret")[1]:attach(crate, { y = 1 })
end)

terrane.on_action("board", { target = "cart", reach = 100 }, function(player, cart)
    local is_first = #cart.children == 1
    player:attach(cart, { x = is_first and -1 or 1 }, { drives = is_first })
end)

-- What a ray from above meets, and how much is in a column of air there.
terrane.on_action("sound", { position = true, reach = 100 }, function(_, _, request)
    local at = request.position
    local hit = terrane.ray({ x = at.x, y = 20, z = at.z }, { x = at.x, y = -20, z = at.z })
    local inside = terrane.overlap({ x = at.x, y = 0.5, z = at.z }, 2, 10)
    return { kind = hit.object and hit.object.kind or "ground", y = hit.position.y, count = #inside }
end)

-- Each deed answers with how many its player has done, so one that is lost or done twice shows in the next answer.

local function deed(name, options, handler)
    options.reach = 64
    terrane.on_action(name, options, function(player, ...)
        local visit = handler(player, ...)
        player.deeds = player.deeds + 1
        return { player.deeds, visit or 0 }
    end)
end

local function transfer(from, to)
    from.coins = from.coins - 1
    to.coins = to.coins + 1
end

deed("pay", { target = "player" }, transfer)

deed("deposit", { target = "chest" }, function(player, chest)
    transfer(player, chest)
    chest.visits = chest.visits + 1
    return chest.visits
end)

deed("board", { target = "cart" }, function(player, cart)
    player:attach(cart, { y = 1 }, { drives = #cart.children == 0 })
end)

deed("alight", {}, function(player)
    player:detach()
end)

deed("shove", { target = "crate" }, function(_, crate)
    crate:move({ x = -crate.position.z, z = crate.position.x })
end)

deed("straddle", {}, function(player)
    for _, chest in ipairs(terrane.find({ x = 0, z = 0 }, 10, "chest")) do
        transfer(player, chest)
    end
end)

deed("build", { position = true }, function(_, _, request)
    return terrane.spawn("crate", request.position).id
end)

deed("smash", { target = "crate" }, function(_, crate)
    crate:destroy()
end)

terrane.on_join(function(player)
    player.joins = player.joins + 1
end)

terrane.on_leave(function(player)
    player.leaves = player.leaves + 1
end)

terrane.on_timer({ "lantern", "crate" }, "ring", function(thing)
    thing.rings = thing.rings + 1
end)

terrane.on_call("equip", function(arguments)
    local player = terrane.player(arguments.account)
    local lantern = terrane.spawn("lantern", player.position)
    lantern:attach(player, { y = 2 })
    lantern:set_timer("ring", arguments.seconds or 5)
    return tostring(lantern.id)
end)

terrane.on_call("grant", function(order)
    local player = terrane.player(order.account) or terrane.refuse("no such account")
    player.coins = player.coins + 1
    terrane.emit("granted", order)
    return player.coins
end)

terrane.on_call("set", function(arguments)
    terrane.set(arguments.key, arguments.value)
end)

terrane.on_call("get", function(arguments)
    return terrane.get(arguments.key)
end)

terrane.on_call("raise", function(arguments)
    terrane.raise_ground({ x = arguments.x, z = arguments.z }, 20, 3)
end)

terrane.on_call("owned", function(arguments)
    return #terrane.lookup("owner", arguments.id)
end)

terrane.on_call("fill", function(arguments)
    for i = 1, arguments.count do
        terrane.set("filler " .. i, string.rep(arguments.letter, 10000))
    end
end)

terrane.on_call("measure", function(arguments)
    local whole = 0
    for i = 1, arguments.count do
        whole = whole + (terrane.get("filler " .. i) == string.rep(arguments.letter, 10000) and 1 or 0)
    end
    return whole
end)

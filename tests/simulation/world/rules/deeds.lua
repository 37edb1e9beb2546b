-- Each action also notes itself in a journal, in the same transaction. model.c does the same things in C.

---@param name string
---@param options table
---@param handler fun(player: terrane.Object, target: terrane.Object, request: table): integer?
local function deed(name, options, handler)
    options.reach = 2000 -- As far as the cells that nobody has loaded.
    terrane.on_action(name, options, function(player, target, request)
        local made = handler(player, target, request) or 0
        local entry = string.format("%d %d %d ", request.arguments.number, made, math.floor(terrane.now() * 1e6 + 0.5))
        terrane.set("journal", (terrane.get("journal") or "") .. entry)
        return request.arguments.number
    end)
end

local function pay(from, to, what, amount)
    to[what] = to[what] + amount
    from[what] = from[what] - amount
    if from[what] < 0 then
        terrane.refuse("too few " .. what)
    end
end

local function claim(player, chest)
    chest.owner, chest.secret, chest.lock = player.id, "secret:" .. player.name, "secret:server"
end

deed("put", { target = "chest" }, function(player, chest, request)
    pay(player, chest, "coins", request.arguments.amount)
end)

deed("take", { target = "chest" }, function(player, chest)
    pay(chest, player, "coins", 1)
end)

deed("trade", { target = "player" }, function(player, other, request)
    pay(player, other, "coins", request.arguments.amount)
    pay(other, player, "gems", 1)
end)

deed("build", { position = true }, function(player, _, request)
    local chest = terrane.spawn("chest", request.position)
    pay(player, chest, "coins", request.arguments.amount)
    claim(player, chest)
    return chest.id
end)

deed("destroy", { target = "chest" }, function(player, chest)
    pay(chest, player, "coins", chest.coins)
    chest:destroy()
end)

deed("claim", { target = "chest" }, claim)

deed("move", { target = "chest", position = true }, function(_, chest, request)
    chest:move(request.position)
end)

deed("attach", { target = "chest" }, function(_, chest, request)
    chest:attach(terrane.object(request.arguments.parent) or terrane.refuse("it is gone"), { x = 2, y = 2, z = 0 })
end)

deed("ride", { target = "cart" }, function(player, cart, request)
    player:attach(cart, { x = 0, y = 1, z = 0 }, { drives = request.arguments.amount > 1 })
end)

deed("alight", {}, function(player)
    player:detach()
end)

deed("raise", { position = true }, function(_, _, request)
    terrane.raise_ground(request.position, 1, request.arguments.amount / 8)
end)

deed("arm", { target = "chest" }, function(_, chest, request)
    if chest:time_left("ring") then
        terrane.refuse("it is armed")
    end
    local delay = 0.25 * request.arguments.amount ^ 4
    chest:set_timer("ring", delay, terrane.now() + delay)
end)

terrane.on_timer("chest", "ring", function(chest, due)
    assert(math.abs(terrane.now() - due) < 1e-5, "a timer ran as of another time")
    chest.rings = chest.rings + 1
end)

deed("fumble", { target = "chest" }, function(player, chest)
    player.coins = player.coins + 1000
    chest:destroy()
    error("fumbled")
end)

-- A join or a leave out of turn fails, so the counts no longer agree.
terrane.on_join(function(player)
    assert(player.joins == player.leaves, "a second join before the leave")
    player.joins, player.secret = player.joins + 1, "secret:" .. player.name
end)

terrane.on_leave(function(player)
    assert(player.joins == player.leaves + 1, "a leave without a join")
    player.leaves = player.leaves + 1
end)

-- Bots trade, loot, drop and pick up at random, and lose their connections. No item may appear or vanish.

local duration_s = assert(tonumber(os.getenv("CONSERVATION_S")))

---@return table<string, integer> # By kind, in every inventory, chest and pile, as the server has them.
local function census()
    bot.sync()
    local inventories, totals = bot.sync(bot.expect(bot.admin("object", bot.account)).object.props.inventory), {}
    if bot.index == 1 then
        for _, kind in ipairs({ "chest", "pile" }) do
            local found = bot.expect(bot.admin("find", kind, 0, 0, 100))
            bot.expect(not found.truncated)
            for _, holder in ipairs(found.objects) do
                table.insert(inventories, holder.props.items)
            end
        end
        for _, stacks in ipairs(inventories) do
            for _, stack in ipairs(stacks) do
                totals[stack.kind] = (totals[stack.kind] or 0) + stack.count
            end
        end
    end
    return bot.sync(totals)[1]
end

local function pick(list)
    return list[math.random(math.max(#list, 1))]
end

local function some_of(stacks)
    local stack = pick(stacks or {}) or { kind = "wood", count = 1 }
    return { item = stack.kind, count = math.random(math.min(stack.count, 3)) }
end

local done = { take = 0, put = 0, drop = 0, accept = 0, interrupted = 0 }

local function act(name, target, arguments)
    local finish = bot.begin(name, { target = target, arguments = arguments })
    if math.random(20) == 1 then
        bot.reconnect(pick({ "drop", "crash", "quit" }))
        done.interrupted = done.interrupted + 1
    end
    if finish() and done[name] then
        done[name] = done[name] + 1
    end
end

local chest = bot.expect(bot.object("first-chest"))
local deeds = {
    function()
        act("drop", nil, some_of(bot.player.inventory))
    end,
    function()
        local pile = pick(bot.find("pile", 7))
        if pile then
            local stack = pile.items[1]
            act("take", pile, { item = stack.kind, count = stack.count })
        end
    end,
    function()
        act("open", chest)
        act("take", chest, some_of(chest.items))
    end,
    function()
        act("open", chest)
        act("put", chest, some_of(bot.player.inventory))
    end,
    function()
        local terms = { give = some_of(bot.player.inventory), want = { item = "wood", count = 1 } }
        act("offer", pick(bot.find("player", 7)), terms)
    end,
    function()
        local turn = math.random() * 2 * math.pi
        bot.walk_to({ x = 10 + 2 * math.cos(turn), z = 4 + 2 * math.sin(turn) })
    end,
}

bot.expect(bot.admin("teleport", bot.account, 10, "ground", 6))
local before, end_s = census(), bot.elapsed() + duration_s
bot.expect(before.axe == bot.count and before.wood == 8 * bot.count + 12, "each has 8 wood, and the chest 12")
repeat
    local offer = bot.receive("offer", 0)
    if offer then
        act("accept", offer.id, { give = offer.give, want = offer.want })
    else
        pick(deeds)()
    end
    bot.wait(math.random() * 0.1)
until bot.elapsed() > end_s

local after = census()
for _, totals in ipairs({ before, after }) do
    for kind in pairs(totals) do
        bot.expect(after[kind] == before[kind], ("%s was %s and is %s"):format(kind, before[kind], after[kind]))
    end
end

local everyones = bot.sync(done)
for deed in pairs(done) do
    local total = 0
    for _, theirs in ipairs(everyones) do
        total = total + theirs[deed]
    end
    bot.expect(total > 0, "nobody got as far as: " .. deed)
    if bot.index == 1 then
        bot.log(deed, total)
    end
end

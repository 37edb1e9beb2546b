-- The first bot wrecks a village while the others go on building at its edge. An operator then reverts the raider.

local items = require("lib.items")
local scene = require("lib.scene")

bot.need(4)

local radius, lot_size = 90, 7
local tower = bot.expect(bot.admin("find", "tower", 0, 0, 3000)).objects[2] -- The first is a lone one at the spawn.
local x, z = tower.pos[1], tower.pos[3]

---@return table<string, table> # By id, all in the village that does not walk about, as the server has it.
local function survey()
    local things = {}
    for _, thing in ipairs(bot.expect(bot.admin("find", "any", x, z, radius)).objects) do
        if thing.kind ~= "player" and thing.kind ~= "wolf" then
            thing.props.growth = nil -- Crops grow on meanwhile.
            things[thing.id] = thing
        end
    end
    return things
end

---@param a any
---@param b any
---@return boolean
local function is_same(a, b)
    if type(a) ~= "table" or type(b) ~= "table" then
        return a == b
    end
    for _, side in ipairs({ a, b }) do
        for key in pairs(side) do
            if not is_same(a[key], b[key]) then
                return false
            end
        end
    end
    return true
end

---@param thing table From the survey.
local function loot_and_wreck(thing)
    scene.teleport(thing.pos[1], thing.pos[3] - 5)
    if thing.kind == "chest" then
        bot.expect(bot.act("open", { target = thing.id }))
        bot.expect(bot.act("take", { target = thing.id, arguments = { item = "gold", count = 4 } }))
    end
    bot.expect(bot.act("destroy", { target = thing.id }))
end

---@param village table<string, table>
local function raid(village)
    local wanted, wrecked = { chest = 9, house = 9, tower = 9, crate = 3, crop = 3, tree = 3 }, 0
    for _, thing in pairs(village) do
        if (wanted[thing.kind] or 0) > 0 then
            loot_and_wreck(thing)
            wanted[thing.kind], wrecked = wanted[thing.kind] - 1, wrecked + 1
        end
    end
    scene.teleport(x, z)
    bot.expect(bot.act("drop", { arguments = { item = "gold", count = 1 } }))
    bot.expect(wrecked >= 10 and items.carried("gold") > 0 and not bot.object(tower.id), "the village is in ruins")

    local plan = bot.expect(bot.admin("revert", "--actor", bot.account))
    bot.expect(not plan.applied and not survey()[tower.id], "a dry run changes nothing")
    local done = bot.expect(bot.admin("revert", "--actor", bot.account, "--apply"))
    bot.expect(done.reverted == plan.reverted and done.reverted == done.matched, "all is undone, as foretold")
    bot.expect(#done.conflicts == 0 and #done.held == 0)
    scene.await(tower.id) -- Players see it return.
    bot.log(("wrecked %d objects; %d entries were reverted"):format(wrecked, done.reverted))
    bot.expect(bot.act("say", { arguments = { text = "sorry" } }))
end

---@return integer[] # The crates that it built until the raid was undone.
local function build_on()
    local built, here, spot = {}, bot.player.position, 0
    while not bot.receive("chat", 0.2) do
        local position = { x = here.x + spot % lot_size * 2 - 6, z = here.z + spot // lot_size * 2 + 2 }
        if spot < lot_size * lot_size then
            built[#built + 1] = bot.act("build", { position = position, arguments = { kind = "crate" } })
        end
        spot = spot + 1
    end
    return built
end

local is_raider = bot.index == 1
if is_raider then
    for id, thing in pairs(survey()) do
        if thing.kind == "chest" then
            bot.expect(bot.admin("set", id, 'items=[{"kind":"ore","count":2},{"kind":"gold","count":9}]'))
        end
    end
else
    local turn = 2 * math.pi * bot.index / (bot.count - 1)
    scene.teleport(x + 65 * math.cos(turn), z + 65 * math.sin(turn))
end
bot.expect(bot.admin("set", bot.account, 'inventory=[{"kind":"wood","count":100}]'))
bot.sync()
local before = survey()
bot.sync()

local built = {}
if is_raider then
    raid(before)
else
    built = build_on()
    bot.expect(#built > 0, "it built meanwhile")
end

local everyones, after = bot.sync(built), survey()
for _, crates in ipairs(everyones) do
    for _, id in ipairs(crates) do
        bot.expect(after[tostring(id)], "what the others built stands")
        after[tostring(id)] = nil
    end
end
bot.expect(is_same(before, after), "the rest is as before, with all that the chests held")
bot.expect(is_same(bot.player.inventory, { { kind = "wood", count = 100 - #built } }), "only the crates cost anything")

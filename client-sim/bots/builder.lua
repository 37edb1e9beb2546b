-- Walks to a plot of its own, builds a crate and a chest, turns the crate, and finds both there after logging in again.

local items = require("lib.items")

while items.carried("wood") < 2 do
    local trees = bot.find("tree")
    local tree = bot.expect(trees[math.min(bot.index, #trees)], "a tree is in view")
    bot.walk_to(tree, 5)
    local felled, reason = bot.act("destroy", { target = tree })
    bot.expect(felled or not tree.in_view, reason)
end

-- Seeds on a sunflower: evenly spread, however many there are.
local start, angle, radius = bot.player.position, bot.index * 2.4, 6 + 40 * math.sqrt((bot.index - 1) / bot.count)
local plot = { x = start.x + radius * math.cos(angle), z = start.z + radius * math.sin(angle) }
bot.walk_to(plot)

---@param kind string
---@param position bot.Position
---@return bot.Object
local function build(kind, position)
    local wood = items.carried("wood")
    local id = bot.expect(bot.act("build", { position = position, arguments = { kind = kind } }))
    local built = bot.expect(bot.object(id), "what was built is in view")
    bot.expect(built.kind == kind and built:distance(position) < 0.01, "it stands where it was put")
    bot.expect(items.carried("wood") == wood - 1, "it cost one wood")
    return built
end

local crate = build("crate", { x = plot.x + 2, z = plot.z })
local chest = build("chest", { x = plot.x - 2, z = plot.z })
local corner = { x = plot.x, z = plot.z + 2 }
bot.expect(bot.act("move", { target = crate, position = corner, rotation = { yaw = 90 } }))

bot.reconnect()
bot.expect(crate.in_view and crate:distance(corner) < 0.01 and crate.rotation.yaw == 90, "the crate is as it was left")
bot.expect(chest.owner == bot.player.id, "the chest is still its builder's")

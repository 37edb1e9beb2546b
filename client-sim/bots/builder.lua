-- Walks to a plot of its own, builds a crate and a chest, turns the crate, and finds both there after logging in again.

local items = require("lib.items")

---Stops 5 m short, since a tree or a house may stand on the very spot.
---Other builders can wall this one in, but what they build is low enough to jump over.
---@param place bot.Object|bot.Position
local function walk_near(place)
    for hop = 1, 6 do
        if pcall(bot.walk_to, place, 5) then
            return
        end
        bot.move({ x = 5 * math.cos(hop * 2.4), z = 5 * math.sin(hop * 2.4) }, 1, true)
    end
    bot.walk_to(place, 5)
end

while items.carried("wood") < 2 do
    local trees = bot.find("tree")
    local tree = bot.expect(trees[math.min(bot.index, #trees)], "a tree is in view")
    walk_near(tree)
    local felled, reason = bot.act("destroy", { target = tree })
    bot.expect(felled or not tree.in_view, reason)
end

-- Seeds on a sunflower: evenly spread, however many there are.
local start, angle, radius = bot.player.position, bot.index * 2.4, 6 + 40 * math.sqrt((bot.index - 1) / bot.count)
local plot = { x = start.x + radius * math.cos(angle), z = start.z + radius * math.sin(angle) }
walk_near(plot)

local tries = 0

---Tries one place after another around the bot, since nothing can be put where somebody stands.
---@param action string
---@param request bot.Request
---@return any result
---@return bot.Position
local function act_where_clear(action, request)
    local here = bot.player.position
    local result, reason
    repeat
        tries = tries + 1
        local turn, out = tries * 2.4, 2 + tries % 4
        request.position = { x = here.x + out * math.cos(turn), z = here.z + out * math.sin(turn) }
        result, reason = bot.act(action, request)
    until result or not reason:find("in the way") or tries >= 100
    return bot.expect(result, reason), request.position
end

---@param kind string
---@return bot.Object
local function build(kind)
    local wood = items.carried("wood")
    local id, position = act_where_clear("build", { arguments = { kind = kind } })
    local built = bot.expect(bot.object(id), "what was built is in view")
    bot.expect(built.kind == kind and built:distance(position) < 0.01, "it stands where it was put")
    bot.expect(items.carried("wood") == wood - 1, "it cost one wood")
    return built
end

local crate, chest = build("crate"), build("chest")
local _, corner = act_where_clear("move", { target = crate, rotation = { yaw = 90 } })

bot.reconnect()
bot.expect(crate.in_view and crate:distance(corner) < 0.01 and crate.rotation.yaw == 90, "the crate is as it was left")
bot.expect(chest.owner == bot.player.id, "the chest is still its builder's")

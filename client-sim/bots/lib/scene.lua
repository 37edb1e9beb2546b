-- Setting a scene, with the admin socket.

local scene = {}

---Returns once the bot sees the new place.
---@param x number
---@param z number
---@param y? number Default: the ground.
function scene.teleport(x, z, y)
    bot.expect(bot.admin("teleport", bot.account, x, y or "ground", z))
    bot.expect(bot.wait(function()
        local here = bot.player.position
        return math.abs(here.x - x) < 0.01 and math.abs(here.z - z) < 0.01 and bot.sees_all()
    end))
end

---@param kind string
---@param x number
---@param z number
---@param y? number Default: the ground.
---@return bot.Object # Once it is in view.
function scene.spawn(kind, x, z, y)
    return scene.await(bot.expect(bot.admin("spawn", kind, x, y or "ground", z)).object.id)
end

---@param id integer|string
---@return bot.Object # Once it is in view.
function scene.await(id)
    return bot.expect(bot.wait(function()
        return bot.object(id)
    end))
end

return scene

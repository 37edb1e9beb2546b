-- Reading the default world's inventories: lists of stacks such as { kind = "wood", count = 3 }.

local items = {}

---@param stacks table[]
---@param kind string
---@return integer
function items.count(stacks, kind)
    local total = 0
    for _, stack in ipairs(stacks) do
        total = total + (stack.kind == kind and stack.count or 0)
    end
    return total
end

---@param kind string
---@return integer # How many this bot carries.
function items.carried(kind)
    return items.count(bot.player.inventory, kind)
end

return items

-- Items. A stack is a map such as { kind = "wood", count = 3 }, and may have further props: text, numbers or flags.
-- A holder is a list of stacks: a player's `inventory`, or the `items` of a chest, furnace or pile.
-- These functions refuse half-way without tidying up, because a refusal undoes the whole handler.

---@class Stack
---@field kind string
---@field count integer
---@field [string] string|number|boolean

---How a player names some items.
---@class Amount
---@field item string
---@field count integer

local items = {}

local max_stacks = 32 -- The max_count of every holder in world.lua.
local max_name_bytes = 32

---@param stack Stack
---@param count integer
---@return Stack
local function copy(stack, count)
    local part = {}
    for name, value in pairs(stack) do
        part[name] = value
    end
    part.count = count
    return part
end

---@param a Stack
---@param b Stack
---@return boolean # Whether `b` has every prop of `a`, but for the count.
local function shares_props(a, b)
    for name, value in pairs(a) do
        if name ~= "count" and b[name] ~= value then
            return false
        end
    end
    return true
end

---Checks what a client sent.
---@param given any
---@return Amount
function items.amount(given)
    local is_named = type(given) == "table" and type(given.item) == "string" and #given.item <= max_name_bytes
    if not is_named or math.type(given.count) ~= "integer" or given.count < 1 then
        terrane.refuse('name an item and a whole count from 1, as in { item = "wood", count = 1 }')
    end
    return { item = given.item, count = given.count }
end

---@param holder Stack[]
---@param kind string
---@return integer
function items.count(holder, kind)
    local total = 0
    for _, stack in ipairs(holder) do
        if stack.kind == kind then
            total = total + stack.count
        end
    end
    return total
end

---@param holder Stack[]
---@param stack Stack
local function add_stack(holder, stack)
    for _, held in ipairs(holder) do
        if held.kind == stack.kind and shares_props(held, stack) and shares_props(stack, held) then
            held.count = held.count + stack.count
            return
        end
    end
    if #holder >= max_stacks then
        terrane.refuse("there is no room for the " .. stack.kind)
    end
    table.insert(holder, copy(stack, stack.count))
end

---Merges each stack with one whose props all agree, or gives it a place of its own. Refuses if there is none.
---@param holder Stack[]
---@param stacks Stack[]
function items.add(holder, stacks)
    for _, stack in ipairs(stacks) do
        add_stack(holder, stack)
    end
end

---Refuses unless the holder has the amount.
---@param holder Stack[]
---@param amount Amount
function items.need(holder, amount)
    local held = items.count(holder, amount.item)
    if held < amount.count then
        terrane.refuse(("not enough %s: %d of %d"):format(amount.item, held, amount.count))
    end
end

---Takes from the first stacks of the kind. Refuses if there are too few.
---@param holder Stack[]
---@param amount Amount
---@return Stack[] taken With their props.
function items.remove(holder, amount)
    items.need(holder, amount)
    local taken, wanted, index = {}, amount.count, 1
    while wanted > 0 do
        local stack = holder[index]
        if stack.kind ~= amount.item then
            index = index + 1
        elseif stack.count > wanted then
            stack.count = stack.count - wanted
            table.insert(taken, copy(stack, wanted))
            wanted = 0
        else
            table.insert(taken, table.remove(holder, index))
            wanted = wanted - stack.count
        end
    end
    return taken
end

---@param from Stack[]
---@param to Stack[]
---@param given any The amount, as a client sent it.
function items.move(from, to, given)
    items.add(to, items.remove(from, items.amount(given)))
end

---Leaves what an object holds in a pile. For on_destroy.
---@param thing terrane.Object
function items.spill(thing)
    if #thing.items > 0 then
        terrane.spawn("pile", thing.position, { items = thing.items })
    end
end

return items

-- A boat has two seats, and a prop for each that names who took it last. The driver's inputs move the boat.

local seats = { "driver", "passenger" }
local offsets = { driver = { y = 0.4, z = 0.6 }, passenger = { y = 0.4, z = -0.6 } }

---@return terrane.Object? player Who is in the seat, online or not.
local function sitter(boat, seat)
    local player = terrane.object(boat[seat])
    return player and player.parent == boat and player or nil
end

local function sit(player, boat, seat)
    boat[seat] = player.id
    player:attach(boat, offsets[seat], { drives = seat == "driver" })
end

terrane.on_action("board", { target = "boat", reach = 8 }, function(player, boat)
    for _, seat in ipairs(seats) do
        if boat[seat] == player.id then
            boat[seat] = nil
        end
    end
    for _, seat in ipairs(seats) do
        local other = sitter(boat, seat)
        if not (other and other.online) then
            if other then
                other:detach()
            end
            sit(player, boat, seat)
            return seat
        end
    end
    terrane.refuse("both seats are taken")
end)

terrane.on_action("leave", {}, function(player)
    if not player.parent then
        terrane.refuse("you are not aboard anything")
    end
    player:detach()
end)

-- A player stays aboard while offline, but stops driving.
terrane.on_join(function(player)
    local boat = player.parent
    if boat and boat.kind == "boat" and boat.driver == player.id then
        sit(player, boat, "driver")
    end
end)

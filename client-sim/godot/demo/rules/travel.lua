-- The one rule that the demo adds to the default world: go anywhere. A real game would not offer it.

terrane.on_action("travel", {}, function(player, _, request)
    local x, z = request.arguments.x, request.arguments.z
    if type(x) ~= "number" or type(z) ~= "number" then
        terrane.refuse("travel needs an x and a z")
    end
    if player.parent then
        player:detach()
    end
    player:move({ x = x, y = math.max(terrane.height(x, z), -1), z = z })
end)

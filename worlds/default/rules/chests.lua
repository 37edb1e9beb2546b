-- Chests open and close. The server has checked the target's kind and distance before a handler runs.

terrane.on_action("open", { target = "chest", reach = 8 }, function(_, chest)
    chest.opened = true
end)

terrane.on_action("close", { target = "chest", reach = 8 }, function(_, chest)
    chest.opened = false
end)

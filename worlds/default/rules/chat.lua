-- Local chat. Arguments come from the client, so a rule checks them before it uses them.

local earshot_m = 100
local max_bytes = 256

terrane.on_action("say", {}, function(player, _, request)
    local text = request.arguments.text
    if type(text) ~= "string" or #text == 0 or #text > max_bytes then
        terrane.refuse("say needs a text of 1 to " .. max_bytes .. " bytes")
    end
    terrane.send_near(player, earshot_m, "chat", { from = player.name, text = text })
end)

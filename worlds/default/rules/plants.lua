-- Grass and crops. world.lua declares how fast a crop grows.

terrane.on_action("trample", { target = "grass", reach = 8 }, function(_, grass)
    grass.trampled = true
end)

terrane.on_action("harvest", { target = "crop", reach = 8 }, function(_, crop)
    if crop.growth < 1 then
        terrane.refuse("it is not ripe yet")
    end
    crop.growth = 0
end)

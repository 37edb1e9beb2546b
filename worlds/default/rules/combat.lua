-- Killing. world.lua declares that an enemy comes back and that a corpse goes away, so no timer is needed here.

terrane.on_action("kill", { target = "enemy", reach = 8 }, function(_, enemy)
    if not enemy.alive then
        terrane.refuse("it is already dead")
    end
    enemy.alive = false
    return terrane.spawn("corpse", enemy.position, {}, enemy.rotation).id
end)

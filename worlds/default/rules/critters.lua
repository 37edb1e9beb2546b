-- A critter wanders while somebody is near. A goal is not stored, so it is given again when it is missing.

terrane.on_think("critter", function(critter)
    if not critter.goal then
        critter:wander(12)
    end
end)

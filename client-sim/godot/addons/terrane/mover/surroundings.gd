@abstract
extends RefCounted
## What a body moves through. Nothing is asked of a cell that is wholly outside the bounds.

const Ground := preload("../wire/ground.gd")
const Obstacles := preload("obstacles.gd")

## Min x, min z, max x and max z, in units, edges included.
var bounds := PackedInt64Array([0, 0, 0, 0])
var sea_level_units: int
## No collider reaches further from its position.
var reach_units: int

## Null for a cell that is not there.
@abstract func ground_to_walk_on(cell: Vector3i) -> Ground

## Likewise.
@abstract func obstacles(cell: Vector3i) -> Obstacles

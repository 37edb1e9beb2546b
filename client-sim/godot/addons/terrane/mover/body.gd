## The exact state of what a player steers. The mover makes a new one for each tick.

const Body := preload("body.gd")

enum { IN_AIR, ON_GROUND, ON_OBJECT, IN_WATER }

## The middle of its underside.
var position: TerranePosition
## In units a tick.
var velocity: Vector3i
var yaw: int
var footing: int


func _init(at: TerranePosition, speed := Vector3i.ZERO, facing := 0, standing: int = ON_GROUND) -> void:
	position = at
	velocity = speed
	yaw = facing
	footing = standing


func equals(other: Body) -> bool:
	return position.equals(other.position) and [velocity, yaw, footing] == [other.velocity, other.yaw, other.footing]

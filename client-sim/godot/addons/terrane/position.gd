class_name TerranePosition
extends RefCounted
## An exact place in the world, which a rebase does not change. Hold one where a [Vector3] would go stale.
##
## [method TerraneClient.to_world] and [method TerraneClient.to_scene] convert.

const UNITS_PER_M := 65536

## In units of 2^-16 m from the world's origin.
var x: int
var y: int
var z: int


func _init(x_units: int = 0, y_units: int = 0, z_units: int = 0) -> void:
	x = x_units
	y = y_units
	z = z_units


func _to_string() -> String:
	return "(%.2f, %.2f, %.2f)" % [float(x) / UNITS_PER_M, float(y) / UNITS_PER_M, float(z) / UNITS_PER_M]


static func from_metres(x_m: float, y_m: float, z_m: float) -> TerranePosition:
	return TerranePosition.new(roundi(x_m * UNITS_PER_M), roundi(y_m * UNITS_PER_M), roundi(z_m * UNITS_PER_M))


func moved(metres: Vector3) -> TerranePosition:
	var step := from_metres(metres.x, metres.y, metres.z)
	return TerranePosition.new(x + step.x, y + step.y, z + step.z)


## The way from [param other] to here, in metres.
func minus(other: TerranePosition) -> Vector3:
	return Vector3(x - other.x, y - other.y, z - other.z) / UNITS_PER_M


func equals(other: TerranePosition) -> bool:
	return x == other.x and y == other.y and z == other.z

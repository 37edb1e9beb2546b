## How a body moves: the `move` of a `self` message, in units and ticks, held within its limits.

const MEASURES: Array[String] = [
	"speed", "swim_speed", "jump_speed", "gravity", "radius", "height", "step", "draft", "slope"
]
const MAX_SPEED_UNITS := 200 * 65536 / 20
const MAX_RADIUS_UNITS := 8 * 65536
const MAX_LENGTH_UNITS := 16 * 65536

var speed: int
var swim_speed: int
var jump_speed: int
var gravity: int
var radius: int
var height: int
var step: int
var draft: int
var slope: int
var is_flying: bool
var is_ghost: bool
var is_boat: bool


func _init(move: Dictionary) -> void:
	is_flying = move.get("flying") == true
	is_ghost = move.get("ghost") == true
	speed = move.speed if is_ghost else clampi(move.speed, 0, MAX_SPEED_UNITS)
	swim_speed = clampi(move.swim_speed, 0, MAX_SPEED_UNITS)
	jump_speed = clampi(move.jump_speed, 0, MAX_SPEED_UNITS)
	gravity = clampi(move.gravity, 0, MAX_SPEED_UNITS)
	radius = clampi(move.radius, 0, MAX_RADIUS_UNITS)
	height = clampi(move.height, 0, MAX_LENGTH_UNITS)
	step = clampi(move.step, 0, MAX_LENGTH_UNITS)
	draft = clampi(move.draft, 0, MAX_LENGTH_UNITS)
	slope = clampi(move.slope, 0, MAX_LENGTH_UNITS)
	is_boat = speed == 0 and swim_speed > 0 and not is_flying

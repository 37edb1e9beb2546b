## A shape where it stands, as planes that are grown by a body's size. It is a port of protocol/mover/block.c.

const Integer := preload("../integer.gd")

enum { BOX, CYLINDER, WEDGE, CUTOUT }

const ONE := 65536
const QUARTER_TURN := 16384
const SINE_ONE := 1 << 30
const HALF_PI := 1686629713
const SCALE_ONE := 256
const MAX_SIZE_UNITS := 128 * 65536
## The axes, then the diagonals, then those between. Each has an opposite, and a shape has the first 2, 4 or 8.
const SIDES: Array[Vector3i] = [
	Vector3i(65536, 0, 0),
	Vector3i(0, 0, 65536),
	Vector3i(46341, 0, 46341),
	Vector3i(46341, 0, -46341),
	Vector3i(60547, 0, 25080),
	Vector3i(60547, 0, -25080),
	Vector3i(25080, 0, 60547),
	Vector3i(25080, 0, -60547),
]

var type: int
var base: Vector3i
var size: Vector3i
var planes: PackedInt64Array

var _yaw: int
var _sine := 0
var _cosine := ONE


## [param shape] is as in a welcome, and [param centre] is its object's position.
func _init(shape: Array, centre: Vector3i, yaw: int, scale: int) -> void:
	type = shape[0]
	var arm := _scaled(Vector3i(shape[1], shape[2], shape[3]), scale, -MAX_SIZE_UNITS)
	if arm.x != 0 or arm.z != 0:
		arm = _turn(arm, _sine_of(yaw), _sine_of(yaw + QUARTER_TURN), SINE_ONE)
	base = centre + arm
	size = _scaled(Vector3i(shape[4], shape[5], shape[6]), scale, 1)
	_yaw = yaw + shape[7]


## The corners of the polygons that stand in for circles reach a little farther than the circles.
static func widen(radius: int) -> int:
	return radius + radius / 8 + 16


static func half_width_bound(of_type: int, size_x: int, size_z: int) -> int:
	return widen((size_x if of_type == CYLINDER else size_x + size_z) / 2)


## Whether a body can touch it while its feet stay between those corners.
func is_within(low: Vector3i, high: Vector3i, radius: int, body_height: int) -> bool:
	var half := half_width_bound(type, size.x, size.z) + widen(radius)
	var least := base - Vector3i(half, body_height, half)
	var most := base + Vector3i(half, size.y, half)
	return least.max(high) == high and most.min(low) == low


## Makes [member planes].
func grow(radius: int, body_height: int) -> void:
	if type == CUTOUT:  # Only a body's feet meet the ground.
		radius = 0
		body_height = 0
	if type != CYLINDER:
		_sine = Integer.divide_nearest(_sine_of(_yaw), SINE_ONE / ONE)
		_cosine = Integer.divide_nearest(_sine_of(_yaw + QUARTER_TURN), SINE_ONE / ONE)
	_add_plane(Vector3i(0, ONE, 0), (base.y + size.y) * ONE)
	_add_plane(Vector3i(0, -ONE, 0), (body_height - base.y) * ONE)
	for side in 8 if type == CYLINDER else 4 if radius > 0 else 2:
		_add_side(SIDES[side], radius)
		_add_side(-SIDES[side], radius)
	if type == WEDGE:
		var length := Integer.root(size.y * size.y + size.z * size.z)
		var slope := Integer.share(Vector3i(0, size.z, size.y), ONE, length)
		var normal := _turn(slope, _sine, _cosine, ONE)
		_add_plane(normal, Integer.dot(normal, base) + normal.y * size.y / 2 + radius * slope.z)


func _add_side(normal: Vector3i, radius: int) -> void:
	var width := size.x * ONE
	if type != CYLINDER:
		width = size.x * absi(normal.x) + size.z * absi(normal.z)
		normal = _turn(normal, _sine, _cosine, ONE)
	_add_plane(normal, Integer.level_dot(normal, base) + width / 2 + radius * ONE)


## A cut-out's surface belongs to it, so two that touch leave no film.
func _add_plane(normal: Vector3i, offset: int) -> void:
	planes.append_array([normal.x, normal.y, normal.z, offset + int(type == CUTOUT)])


## Taylor's series to the 13th power, on the first quarter turn.
static func _sine_of(angle: int) -> int:
	var in_half := angle % (2 * QUARTER_TURN)
	var folded := mini(in_half, 2 * QUARTER_TURN - in_half)
	var sine := 0 if folded == 0 else SINE_ONE
	if folded % QUARTER_TURN != 0:
		var x := folded * HALF_PI / QUARTER_TURN
		var square := x * x / SINE_ONE
		for power in range(13, 1, -2):
			sine = SINE_ONE - square * sine / SINE_ONE / (power * (power - 1))
		sine = x * sine / SINE_ONE
	return sine if angle % (4 * QUARTER_TURN) < 2 * QUARTER_TURN else -sine


static func _turn(vector: Vector3i, sine: int, cosine: int, one: int) -> Vector3i:
	return Vector3i(
		Integer.divide_nearest(vector.x * cosine + vector.z * sine, one),
		vector.y,
		Integer.divide_nearest(vector.z * cosine - vector.x * sine, one)
	)


static func _scaled(units: Vector3i, scale: int, least: int) -> Vector3i:
	return Integer.share(units, scale, SCALE_ONE).clampi(least, MAX_SIZE_UNITS)

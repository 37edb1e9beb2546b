## One tick of one body. It is a port of protocol/move.c, and gives the same bits.

const Body := preload("body.gd")
const Gait := preload("gait.gd")
const Integer := preload("../integer.gd")
const Slide := preload("slide.gd")
const Space := preload("space.gd")
const Surroundings := preload("surroundings.gd")
const Tile := preload("../tile.gd")

## An input's numbers, in the order in which they travel.
enum { X, Z, YAW, Y, JUMP }

const TERMINAL_SPEED_UNITS := 55 * 65536 / 20
const BUOYANCY_UNITS := 65536 / 20
const EDGE_UNITS := 1_000_000_000 * 65536
const INT32_MAX := 0x7fffffff

var _gait: Gait
var _slide := Slide.new()
var _float_y := Space.NO_GROUND  # Where its feet are when it floats.
var _is_standing: bool
var _is_swimming: bool


func _init(body: Body, gait: Gait, world: Surroundings) -> void:
	_gait = gait
	_slide.around = Space.new(world, body.position, gait.radius, gait.height)
	var origin := _slide.around.origin
	_slide.at = Vector3i(body.position.x - origin.x, body.position.y - origin.y, body.position.z - origin.z)
	_slide.velocity = _limit_axes(body.velocity)
	_slide.slope_units = gait.slope
	_slide.climbs = not gait.is_boat
	if gait.swim_speed > 0 and not gait.is_flying:
		_float_y = world.sea_level_units - gait.draft - origin.y


## The body a tick later, or null if the step needs a cell that is not there.
static func step(body: Body, gait: Gait, input: PackedInt32Array, world: Surroundings) -> Body:
	var mover := new(body, gait, world)
	return mover._haunt(input, world) if gait.is_ghost else mover._walk(body, input)


static func _limit_axes(vector: Vector3i) -> Vector3i:
	return vector.clampi(-Gait.MAX_SPEED_UNITS, Gait.MAX_SPEED_UNITS)


## GDScript's division rounds toward zero, which here is what is wanted.
static func _limit_step(input: PackedInt32Array, is_vertical: bool, speed: int) -> Vector3i:
	var wish := Vector3i(maxi(input[X], -INT32_MAX), input[Y] if is_vertical else 0, maxi(input[Z], -INT32_MAX))
	if wish.y != 0 and Integer.longest(wish) > INT32_MAX / 2:
		wish /= 2
	var squared := Integer.dot(wish, wish)
	if squared <= speed * speed:
		return wish
	var length := Integer.root(squared - 1) + 1
	return Vector3i(wish.x * speed / length, wish.y * speed / length, wish.z * speed / length)


func _haunt(input: PackedInt32Array, world: Surroundings) -> Body:
	var around := _slide.around
	var to := _slide.at + _limit_step(input, false, _gait.speed)
	var x := clampi(around.origin.x + to.x, around.bounds[0], around.bounds[2])
	var z := clampi(around.origin.z + to.z, around.bounds[1], around.bounds[3])
	var ground := world.ground_to_walk_on(Tile.at(0, x, z))
	if ground == null:
		return null
	return Body.new(TerranePosition.new(x, ground.height_units(x, z), z), Vector3i.ZERO, input[YAW])


func _walk(body: Body, input: PackedInt32Array) -> Body:
	_emerge()
	_is_swimming = _slide.at.y <= _float_y
	var was_standing := body.footing == Body.ON_GROUND or body.footing == Body.ON_OBJECT
	_is_standing = was_standing and _slide.velocity.y <= 0 and not _is_swimming and not _gait.is_flying
	_move_in_pieces(_plan_step(input))
	var footing := _footing()
	if _slide.around.is_incomplete:
		return null
	var origin := _slide.around.origin
	var y := clampi(origin.y + _slide.at.y, -EDGE_UNITS, EDGE_UNITS)
	var rubs := footing != Body.IN_AIR or _gait.is_flying
	var velocity := _limit_axes(_slide.velocity * 3 / 4 if rubs else _slide.velocity)
	var position := TerranePosition.new(origin.x + _slide.at.x, y, origin.z + _slide.at.z)
	return Body.new(position, velocity, input[YAW], footing)


## Puts a body that is under the ground on top of it, and one whose feet are in a floor on that floor.
func _emerge() -> void:
	var around := _slide.around
	if around.is_in_ground(_slide.at):
		_slide.at.y = around.ground_height(_slide.at)
	if around.is_in_block(_slide.at):
		var start := _slide.at
		_slide.straight(start.y + _gait.step)
		if around.is_in_block(_slide.at) or _slide.straight(start.y) != Slide.End.FLOOR:
			_slide.at = start


## A boat that is aground can be steered in the shallows, and one that was thrown ashore can be steered downhill.
func _can_launch(input: PackedInt32Array) -> bool:
	if _slide.at.y <= _float_y + _gait.draft:
		return true
	var ahead := _slide.at + _limit_step(input, false, _gait.swim_speed)
	return _is_standing and _slide.around.ground_height(ahead) < _slide.around.ground_height(_slide.at)


## Applies the jump and gravity, and returns the whole of this tick's step.
func _plan_step(input: PackedInt32Array) -> Vector3i:
	var y := _slide.at.y
	var is_afloat := _is_swimming or (_gait.is_boat and _can_launch(input))
	var is_vertical := _gait.is_flying or (_is_swimming and not _gait.is_boat)
	var wish := _limit_step(input, is_vertical, _gait.swim_speed if is_afloat else _gait.speed)
	if input[JUMP] == 1 and _gait.jump_speed > 0 and not _gait.is_boat and (_is_standing or y == _float_y):
		_slide.velocity.y = maxi(_slide.velocity.y, _gait.jump_speed)
		_is_standing = false
	if _is_swimming:
		wish.y = mini(wish.y if wish.y != 0 else BUOYANCY_UNITS, _float_y - y)
	elif not _gait.is_flying:
		_slide.velocity.y = maxi(_slide.velocity.y - _gait.gravity, mini(_slide.velocity.y, -TERMINAL_SPEED_UNITS))
	return _limit_axes(wish + _slide.velocity)


func _move_in_pieces(rest: Vector3i) -> void:
	for left in range(Integer.divide_up(maxi(Integer.longest(rest), 1), Slide.MAX_UNITS), 0, -1):
		var piece := Integer.share(rest, 1, left)
		rest -= piece
		if _move_piece(piece):
			rest.y = 0
			_slide.velocity.y = 0


## Across, then up or down. True if a floor or a ceiling has ended the vertical motion.
func _move_piece(piece: Vector3i) -> bool:
	var start_y := _slide.at.y
	if piece.x != 0 or piece.z != 0:
		var lift := _gait.step + (_gait.draft if _is_swimming else 0)
		_slide.across(Vector3i(piece.x, 0, piece.z), lift if _slide.climbs and (_is_standing or _is_swimming) else 0)
	var is_paddling := _is_swimming and _slide.velocity.y <= 0
	if _is_standing or (is_paddling and _slide.at.y > _float_y):
		var descent := (absi(piece.x) + absi(piece.z)) * _gait.slope / Slide.ONE
		_is_standing = _stick(maxi(_slide.at.y - start_y, 0) + _gait.step + descent + 1)
		if _is_standing:
			return true
	if piece.y < 0:
		var has_landed := _slide.down(_slide.at.y + piece.y)
		_is_standing = has_landed and not _gait.is_flying
		return has_landed
	var y := mini(_slide.at.y + piece.y, _float_y) if is_paddling else _slide.at.y + piece.y
	return y > _slide.at.y and _slide.straight(y) != Slide.End.CLEAR


## Keeps a walker on the floor down slopes and stairs, as far as the water. False if there is none within that depth.
func _stick(depth: int) -> bool:
	var start := _slide.at
	var y := maxi(start.y - depth, mini(_float_y, start.y))
	var end := _slide.straight(y)
	if end == Slide.End.FLOOR or (end == Slide.End.CLEAR and y == _float_y):
		return true
	_slide.at = start
	return false


func _footing() -> int:
	if _slide.at.y <= _float_y:
		return Body.IN_WATER
	if not _is_standing:
		return Body.IN_AIR
	return Body.ON_GROUND if _slide.at.y == _slide.around.ground_height(_slide.at) else Body.ON_OBJECT

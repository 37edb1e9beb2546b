## The body that the player steers: as the server last confirmed it, after the pending inputs, and as it is drawn.

const Body := preload("../mover/body.gd")
const Gait := preload("../mover/gait.gd")
const Message := preload("../wire/message.gd")
const Mover := preload("../mover/mover.gd")
const Pace := preload("pace.gd")
const Surroundings := preload("../mover/surroundings.gd")

enum Verdict { HELD, TELEPORTED, IMPOSSIBLE }

const MAX_PENDING := 32
## In place of a vehicle's id.
const ON_FOOT := -1
const PASSENGER := 0

var confirmed := Body.new(TerranePosition.new())
var vehicle := ON_FOOT
var inputs_are_waiting := false
var pending: Array[PackedInt32Array]
## How often the server put the body elsewhere than was predicted.
var corrections := 0

var _tick := -1
var _last_input := 0
var _teleports := -1
var _gait: Gait
var _gait_vehicle := ON_FOOT
var _expected: Array[Body]  # After each pending input, as far as is known.
var _target := confirmed  # It is drawn on its way here,
var _behind := Vector3.ZERO  # from this far off,
var _from_yaw := 0.0
var _start_us := 0  # for one tick.


func body() -> Body:
	return confirmed if _expected.is_empty() else _expected[-1]


func message() -> Array:
	return Message.move(_last_input + 1, pending)


## Takes the body from a `self` or a `snapshot`.
func confirm(state: Array) -> Verdict:
	var details: Array = state[8]
	var is_self: bool = state[0] == Message.SELF
	if not _has_details(details) or is_self and not Message.has_keys(state[9], Gait.MEASURES, "iiiiiiiii"):
		return Verdict.IMPOSSIBLE
	var steered: int = details[5] if details.size() > 5 and details[5] != null else ON_FOOT
	var verdict := _take_body(state, steered) if state[1] >= _tick else Verdict.HELD
	if is_self:
		_gait = Gait.new(state[9])
		_gait_vehicle = steered
		forget()
	return verdict


## Before the first `self` of another server. The last one's confirmed all that it took, so the rest count from 1 again.
func carry_over(state: Array) -> void:
	_tick = -1
	_last_input = 0
	if confirmed.position.equals(TerranePosition.new(state[4], state[5], state[6])):
		_teleports = state[3]
	else:
		_teleports = -1


## Has the pending inputs predicted again.
func forget() -> void:
	_expected.clear()


## Predicts as far as it can. What that changes is spread over the tick from [param start_us].
func advance(world: Surroundings, start_us: int) -> void:
	while vehicle != PASSENGER and vehicle == _gait_vehicle and _expected.size() < pending.size():
		var next := Mover.step(body(), _gait, pending[_expected.size()], world)
		if next == null:
			break
		_expected.append(next)
	var to := body()
	if not to.position.equals(_target.position) or to.yaw != _target.yaw:
		var part := _part(start_us)
		_behind = _behind * (1.0 - part) + _target.position.minus(to.position)
		_from_yaw = _yaw(part)
		_start_us = start_us
		_target = to


func pose(input_us: int, origin: TerranePosition) -> Transform3D:
	var part := _part(input_us)
	return Transform3D(Basis(Vector3.UP, _yaw(part)), _target.position.minus(origin) + _behind * (1.0 - part))


static func _has_details(details: Array) -> bool:
	var size := details.size()
	var form := "" if size == 0 else "ii" if size <= 2 else "iiiii" if size <= 5 or details[5] == null else "iiiiii"
	return Message.has_form(details, form)


func _take_body(state: Array, steered: int) -> Verdict:
	var applied: int = state[2] - _last_input
	if applied < 0 or applied > pending.size():
		return Verdict.IMPOSSIBLE
	var details: Array = state[8]
	var actual := Body.new(TerranePosition.new(state[4], state[5], state[6]), Vector3i.ZERO, state[7])
	actual.footing = details[0] if details.size() > 0 else Body.ON_GROUND
	actual.velocity = Vector3i(details[2], details[3], details[4]) if details.size() > 2 else Vector3i.ZERO
	var was_teleported: bool = state[3] != _teleports
	var foreseen: Body = null
	if not was_teleported and not _expected.is_empty() and applied <= _expected.size():
		foreseen = _expected[applied - 1] if applied > 0 else confirmed
		corrections += int(not foreseen.position.equals(actual.position))
	# What follows from a body that was foreseen need not be worked out again.
	_expected.assign(_expected.slice(applied) if foreseen != null and foreseen.equals(actual) else [])
	pending = pending.slice(applied)
	confirmed = actual
	vehicle = steered
	inputs_are_waiting = details.size() > 0 and details[1] > 0
	_tick = state[1]
	_last_input = state[2]
	_teleports = state[3]
	if not was_teleported:
		return Verdict.HELD
	_target = actual
	_behind = Vector3.ZERO
	_from_yaw = actual.yaw * Message.RADIANS_PER_ANGLE
	return Verdict.TELEPORTED


func _part(input_us: int) -> float:
	return clampf(float(input_us - _start_us) / Pace.TICK_US, 0.0, 1.0)


func _yaw(part: float) -> float:
	return lerp_angle(_from_yaw, _target.yaw * Message.RADIANS_PER_ANGLE, part)

## A mover's last few places, and where it is drawn between them. It runs for every mover on every tick.

const Pace := preload("pace.gd")

const MARKS := 8
const MAX_GAP := 10
const MAX_EXTRAPOLATION_TICKS := 5
const METRES_PER_UNIT := 1.0 / TerranePosition.UNITS_PER_M
const MAX_STRAY_M := 512.0

var last_tick := -1
## The newest place, in units.
var x: int
var y: int
var z: int
var yaw: float

## Oldest first. A mark is a place in metres from the anchor, and a yaw that is within half a turn of the one before.
var _marks: PackedVector4Array
var _ticks: PackedFloat64Array
var _newest := Vector4.INF
var _has_halted := false
var _anchor_x := 0
var _anchor_y := 0
var _anchor_z := 0
var _origin: TerranePosition  # The one for which this is the anchor's place in the scene:
var _base: Vector4
var _last_snapshot: int
var _last_gap := MAX_GAP
var _lag := 0.0  # In ticks. One that is sent less often is drawn further behind.
var _wanted_lag := 0.0
var _lag_since := 0.0


func _init(snapshot_count: int) -> void:
	_last_snapshot = snapshot_count


## [param snapshot_count] is 0 for a place that came in a row.
func add(tick: int, x_units: int, y_units: int, z_units: int, facing: float, snapshot_count: int = 0) -> void:
	if tick <= last_tick:
		return
	if snapshot_count > 0:
		if snapshot_count - _last_snapshot != _last_gap or _wanted_lag != _last_gap - 1:
			_note_gap(tick, clampi(snapshot_count - _last_snapshot, 1, MAX_GAP))
		_last_snapshot = snapshot_count
	var is_still := x_units == x and y_units == y and z_units == z
	x = x_units
	y = y_units
	z = z_units
	yaw = facing
	var mark := Vector4(x - _anchor_x, y - _anchor_y, z - _anchor_z, 0) * METRES_PER_UNIT
	if last_tick < 0 or mark.length() > MAX_STRAY_M:
		_move_anchor(mark)
		mark = Vector4.ZERO
	mark.w = yaw if last_tick < 0 else _newest.w + angle_difference(_newest.w, yaw)
	if _has_halted and not is_still:  # One tick's halt is an input that reached the server late, and is not drawn.
		_marks[-1] = mark
		_ticks[-1] = tick
	else:
		_marks.append(mark)
		_ticks.append(tick)
	_has_halted = is_still and tick == last_tick + 1 and _marks.size() >= 3 and _marks[-3] != _newest
	_newest = mark
	last_tick = tick
	if _ticks.size() == 2 * MARKS:
		_marks = _marks.slice(MARKS)
		_ticks = _ticks.slice(MARKS)


## In the scene, with the yaw as its w. [param now] is the server's time in ticks.
func place(now: float, origin: TerranePosition) -> Vector4:
	if origin != _origin:
		_origin = origin
		_base = Vector4(_anchor_x - origin.x, _anchor_y - origin.y, _anchor_z - origin.z, 0) * METRES_PER_UNIT
	if _lag != _wanted_lag and now > _lag_since:
		_lag = move_toward(_lag, _wanted_lag, (now - _lag_since) / 2)
		_lag_since = now
	var when := now - Pace.DELAY_TICKS - _lag
	var to := _ticks.bsearch(when)
	if to == 0 or _ticks.size() == 1:
		return _base + _marks[0]
	if when <= last_tick:
		return _base + _marks[to - 1].lerp(_marks[to], inverse_lerp(_ticks[to - 1], _ticks[to], when))
	var ahead := minf(when - last_tick, MAX_EXTRAPOLATION_TICKS) / (last_tick - _ticks[-2])
	return _base + _newest + (_newest - _marks[-2]) * Vector4(ahead, ahead, ahead, 0)


## One long gap is a record that went missing. Two are the rate at which it is sent.
func _note_gap(tick: int, gap: int) -> void:
	if _lag == _wanted_lag:
		_lag_since = tick
	_wanted_lag = mini(gap, _last_gap) - 1
	_last_gap = gap


## To the newest place, so that the marks keep their precision.
func _move_anchor(by: Vector4) -> void:
	for i in _marks.size():
		_marks[i] -= by
	_anchor_x = x
	_anchor_y = y
	_anchor_z = z
	_origin = null

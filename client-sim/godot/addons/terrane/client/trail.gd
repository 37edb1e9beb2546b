## A mover's last few places, and where it is drawn between them.

const Pace := preload("pace.gd")

const MARKS := 8
const MAX_GAP := 10
const MAX_EXTRAPOLATION_TICKS := 5

var last_tick := -1

## The marks, oldest first. Their places count from the newest, to keep their precision anywhere in the world.
var _ticks: PackedInt64Array
var _offsets: PackedVector3Array
var _yaws: PackedFloat32Array
var _x: int
var _y: int
var _z: int
var _last_snapshot: int
var _last_gap := MAX_GAP
var _lag_from := 0.0  # In ticks. One that is sent less often is drawn further behind.
var _lag_to := 0.0
var _lag_since := 0


func _init(snapshot_count: int) -> void:
	_last_snapshot = snapshot_count


func add(tick: int, at: TerranePosition, yaw: float) -> void:
	if tick <= last_tick:
		return
	var step := Vector3(at.x - _x, at.y - _y, at.z - _z) / TerranePosition.UNITS_PER_M
	# One tick's halt between two steps is an input that reached the server late, and is better not drawn.
	var halted := _ticks.size() >= 3 and _offsets[-2] == Vector3.ZERO and _offsets[-3] != Vector3.ZERO
	if halted and step != Vector3.ZERO and last_tick == _ticks[-2] + 1:
		_forget(_ticks.size() - 1)
	elif _ticks.size() == MARKS:
		_forget(0)
	_offsets = Transform3D(Basis.IDENTITY, -step) * _offsets
	_ticks.append(tick)
	_offsets.append(Vector3.ZERO)
	_yaws.append(yaw)
	last_tick = tick
	_x = at.x
	_y = at.y
	_z = at.z


## One long gap is a record that went missing. Two are the rate at which it is sent.
func note_snapshot(tick: int, snapshot_count: int) -> void:
	var gap := clampi(snapshot_count - _last_snapshot, 1, MAX_GAP)
	_lag_from = move_toward(_lag_from, _lag_to, (tick - _lag_since) / 2.0)
	_lag_to = mini(gap, _last_gap) - 1
	_lag_since = tick
	_last_snapshot = snapshot_count
	_last_gap = gap


## [param now] is the server's time in ticks.
func pose(now: float, origin: TerranePosition) -> Transform3D:
	var lag := move_toward(_lag_from, _lag_to, maxf(now - _lag_since, 0.0) / 2.0)
	var when := minf(now - Pace.DELAY_TICKS - lag, last_tick + MAX_EXTRAPOLATION_TICKS)
	var newest := Vector3(_x - origin.x, _y - origin.y, _z - origin.z) / TerranePosition.UNITS_PER_M
	var to := mini(_ticks.bsearch(ceili(when)), _ticks.size() - 1)
	if to == 0:
		return Transform3D(Basis(Vector3.UP, _yaws[0]), newest + _offsets[0])
	var part := (when - _ticks[to - 1]) / (_ticks[to] - _ticks[to - 1])
	var yaw := lerp_angle(_yaws[to - 1], _yaws[to], minf(part, 1.0))
	return Transform3D(Basis(Vector3.UP, yaw), newest + _offsets[to - 1].lerp(_offsets[to], part))


func _forget(mark: int) -> void:
	_ticks.remove_at(mark)
	_offsets.remove_at(mark)
	_yaws.remove_at(mark)

## The ways in which a body gets from one free point to another. It is a port of protocol/mover/slide.c.

const Contact := preload("contact.gd")
const Integer := preload("../integer.gd")
const Space := preload("space.gd")
const Span := preload("span.gd")
const Tile := preload("../tile.gd")

enum End { CLEAR, FLOOR, BLOCKED }

const MAX_UNITS := 32768
const SKIN_UNITS := 16
const MAX_BUMPS := 8
const ONE := 65536
const NO_WALL := 1 << 62

var around: Space
var at: Vector3i
var velocity: Vector3i
var slope_units: int
## If not, floors that rise are walls.
var climbs: bool


## Up or down, until it meets anything.
func straight(y: int) -> End:
	var met := _advance(Vector3i(at.x, y, at.z), true)
	if met == null:
		return End.CLEAR
	return End.FLOOR if _is_floor(met) else End.BLOCKED


## Along walls and up floors, and over a ledge of up to [param lift].
func across(step: Vector3i, lift: int) -> void:
	var start := at
	var start_velocity := velocity
	var ledge := _glide(step)
	if lift == 0 or ledge > start.y + lift:
		return
	var plain := at
	var plain_velocity := velocity
	# The second try is for a doorstep under a lintel, where there is no room for the whole lift.
	for tried: int in [lift, ledge - start.y] if ledge > start.y else [lift]:
		at = start
		velocity = start_velocity
		if _step_over(step, tried, plain):
			return
	at = plain
	velocity = plain_velocity


## Down to [param y], along what is too steep to stand on. True if something holds it up.
func down(y: int) -> bool:
	var start := at
	var target := Vector3i(at.x, y, at.z)
	var last := Contact.new()
	var is_wedged := false
	for bump in MAX_BUMPS:
		var met := _advance(target, true)
		if met != null and _is_floor(met):
			return true
		if met == null or Integer.level_longest(met.normal) == 0:
			break
		target = _push_out(met, Vector3i(at.x, y, at.z))
		if last.distance(target) < 0:
			target = _follow_crease(last, met, target)
			if target == Vector3i.MAX:
				is_wedged = _shortfall(last, at) >= -SKIN_UNITS * Integer.level_longest(last.normal)
				break
		var length := Integer.longest(target - at)
		if length > start.y - y:
			target = at + Integer.share(target - at, start.y - y, length)
		last = met
	if at.y < start.y:
		return is_wedged
	at = start
	return true


func _is_floor(face: Contact) -> bool:
	var rise := face.normal.y * slope_units / ONE
	return face.normal.y > 0 and Integer.level_dot(face.normal, face.normal) <= rise * rise


func _is_steep(line: Vector3i) -> bool:
	return Integer.root(Integer.level_dot(line, line)) * slope_units < absi(line.y) * ONE


## How far a point is short of the skin, in the plane's own measure.
static func _shortfall(face: Contact, point: Vector3i) -> int:
	return SKIN_UNITS * Integer.level_longest(face.normal) - face.distance(point)


static func _time_at_skin(met: Contact, from: Vector3i, to: Vector3i) -> int:
	var room := -_shortfall(met, from)
	var approach := room + _shortfall(met, to)
	if room <= 0:
		return 0
	return met.time if room >= approach else mini(met.time, room * Span.TIME_ONE / approach)


## Goes straight toward [param target], and stops on the first floor, if it lands, or just short of anything else.
func _advance(target: Vector3i, lands: bool) -> Contact:
	var from := at
	var to := target
	to.x = clampi(to.x, around.bounds[0] - around.origin.x, around.bounds[2] - around.origin.x)
	to.z = clampi(to.z, around.bounds[1] - around.origin.z, around.bounds[3] - around.origin.z)
	velocity *= Vector3i(int(to.x == target.x), 1, int(to.z == target.z))
	var met := around.sweep(from, to)
	if met == null:
		at = to
		return null
	var is_landing := lands and _is_floor(met)
	var time := met.time if is_landing else _time_at_skin(met, from, to)
	var stop := from + Integer.share(to - from, time, Span.TIME_ONE)
	if is_landing:
		stop.y = met.height(stop)
	var retreat := 0
	while stop != from and around.sweep(from, stop) != null:  # Rounding has put the stop inside something.
		retreat = 2 * retreat if retreat > 0 else Span.TIME_ONE / (Integer.longest(to - from) + 1) + 1
		time = maxi(time - retreat, 0)
		stop = from + Integer.share(to - from, time, Span.TIME_ONE)
	at = stop
	return met


## The nearest point at the same height that is clear of a plane's skin.
static func _push_out(face: Contact, point: Vector3i) -> Vector3i:
	var level := Vector3i(face.normal.x, 0, face.normal.z)
	return point + Integer.share(level, maxi(_shortfall(face, point), 0), Integer.level_dot(level, level))


## A target up the line along which two walls meet, if that is a gentle way toward the goal. Otherwise Vector3i.MAX.
func _climb_crease(a: Vector3i, b: Vector3i, goal: Vector3i) -> Vector3i:
	var x := a.y * b.z - a.z * b.y
	var y := a.z * b.x - a.x * b.z
	var z := a.x * b.y - a.y * b.x
	if not climbs or y == 0:
		return Vector3i.MAX
	var length := maxi(absi(y), maxi(absi(x), absi(z)))
	var one := ONE * signi(y)
	var line := Vector3i(
		Integer.divide_nearest(x * one, length),
		Integer.divide_nearest(y * one, length),
		Integer.divide_nearest(z * one, length)
	)
	var along := Integer.level_dot(line, goal - at)
	if along <= 0 or _is_steep(line):
		return Vector3i.MAX
	return at + Integer.share(line, along, Integer.level_dot(line, line))


## Returns the lowest ledge among the walls that it met.
func _glide(step: Vector3i) -> int:
	var start := at
	var goal := start + step
	var target := goal
	var ramp := Contact.new()
	var last_wall := ramp
	var wall_before := ramp
	var ledge := NO_WALL
	for bump in MAX_BUMPS:
		var met := _advance(target, climbs)
		if met == null:
			break
		if climbs and _is_floor(met):
			ramp = met
			target.y = maxi(ramp.height(target), at.y)
			continue
		if met.normal.y < 0:  # Where a ramp meets a ceiling, the line between them is a wall.
			met.normal = ramp.normal
			met.offset = Integer.dot(ramp.normal, at)
		var level := Vector3i(met.normal.x, 0, met.normal.z)
		if level == Vector3i.ZERO:
			break
		ledge = mini(ledge, met.ledge)
		velocity -= Integer.share(level, mini(Integer.level_dot(level, velocity), 0), Integer.level_dot(level, level))
		target = _push_out(met, Vector3i(goal.x, at.y, goal.z))
		var allowed := Integer.level_dot(step, step) + 4 * SKIN_UNITS * (Integer.level_longest(step) + SKIN_UNITS)
		# Only a wall that is met again makes a corner, since the one between may have ended.
		if met.normal == wall_before.normal and last_wall.distance(target) < 0:
			target = _climb_crease(last_wall.normal, met.normal, goal)
		elif Integer.level_dot(target - start, target - start) > allowed:
			target = Vector3i.MAX
		if target == Vector3i.MAX:
			velocity = Vector3i(0, velocity.y, 0)
			break
		wall_before = last_wall
		last_wall = met
	return ledge


## Up, across and down again. True if that ends on a floor, and farther along than [param rival].
func _step_over(step: Vector3i, lift: int, rival: Vector3i) -> bool:
	var start_y := at.y
	straight(start_y + lift)
	_glide(step)
	var is_farther := Integer.level_dot(at - rival, step) > SKIN_UNITS * Integer.level_longest(step)
	return is_farther and straight(start_y - lift) == End.FLOOR


## The target, moved at its own height to the crease of two planes. Vector3i.MAX if that is gentle enough to stand in.
func _follow_crease(a: Contact, b: Contact, target: Vector3i) -> Vector3i:
	var cross := a.normal.x * b.normal.z - a.normal.z * b.normal.x
	if cross == 0:
		return Vector3i.MAX
	var short_a := _shortfall(a, target) * signi(cross)
	var short_b := _shortfall(b, target) * signi(cross)
	var x := target.x + Integer.divide_nearest(short_a * b.normal.z - short_b * a.normal.z, absi(cross))
	var z := target.z + Integer.divide_nearest(short_b * a.normal.x - short_a * b.normal.x, absi(cross))
	if maxi(absi(x - at.x), absi(z - at.z)) > Tile.CELL_UNITS:
		return Vector3i.MAX
	var crease := Vector3i(x, target.y, z)
	return crease if _is_steep(crease - at) else Vector3i.MAX

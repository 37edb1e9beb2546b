## A plane, and when a segment meets it. The points with normal . point < offset are behind it.

const Contact := preload("contact.gd")
const Integer := preload("../integer.gd")

const NO_LEDGE := -(1 << 62)

var normal: Vector3i
var offset: int
var time: int
## The top of the box or cylinder that was met.
var ledge := NO_LEDGE


static func on_plane(planes: PackedInt64Array, at: int, when: int) -> Contact:
	var met := new()
	met.normal = Vector3i(planes[at], planes[at + 1], planes[at + 2])
	met.offset = planes[at + 3]
	met.time = when
	return met


func distance(point: Vector3i) -> int:
	return normal.x * point.x + normal.y * point.y + normal.z * point.z - offset


## The lowest y that is not behind a plane that faces up.
func height(point: Vector3i) -> int:
	return Integer.divide_up(offset - normal.x * point.x - normal.z * point.z, normal.y)


## A total order, so that the order of colliders decides nothing.
func comes_before(other: Contact) -> bool:
	if other == null:
		return true
	var own := [time, -normal.y, normal.x, normal.z, -offset, -ledge]
	return own < [other.time, -other.normal.y, other.normal.x, other.normal.z, -other.offset, -other.ledge]

## When a segment is behind all of some planes, rounded outward. A plane is four numbers: its normal and its offset.

const TIME_ONE := 1 << 20

## -1 if it starts there.
var enter: int
## TIME_ONE + 1 if it ends there.
var leave: int
## Where those two planes start in the list.
var entry: int
var exit: int


## False for a miss.
func clip(planes: PackedInt64Array, from: Vector3i, to: Vector3i) -> bool:
	enter = -1
	leave = TIME_ONE + 1
	for at in range(0, planes.size(), 4):
		var start := planes[at] * from.x + planes[at + 1] * from.y + planes[at + 2] * from.z - planes[at + 3]
		var end := planes[at] * to.x + planes[at + 1] * to.y + planes[at + 2] * to.z - planes[at + 3]
		if start >= 0:
			if end >= 0:
				return false
			var time := start * TIME_ONE / (start - end)
			if time > enter:
				enter = time
				entry = at
		elif end >= 0:
			var time := (end - start - 1 - start * TIME_ONE) / (end - start)
			if time < leave:
				leave = time
				exit = at
		if enter >= leave:
			return false
	return true

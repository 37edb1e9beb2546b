## The colliders whose position is in one cell, sorted along x for a quick search.

const Collider := preload("collider.gd")

var _colliders: Array[Collider]
var _xs: PackedInt64Array
var _reach := 0


func _init(colliders: Array[Collider]) -> void:
	var keyed := []
	for collider in colliders:
		keyed.append([collider.position.x, keyed.size()])
		_reach = maxi(_reach, collider.reach)
	keyed.sort()
	for key: Array in keyed:
		_xs.append(key[0])
		_colliders.append(colliders[key[1]])


## Those that may reach into the square that has this middle and half of this side.
func near(x: int, z: int, half: int) -> Array[Collider]:
	var found: Array[Collider] = []
	for i in range(_xs.bsearch(x - half - _reach), _xs.bsearch(x + half + _reach, false)):
		var collider := _colliders[i]
		if absi(collider.position.z - z) <= half + collider.reach and absi(_xs[i] - x) <= half + collider.reach:
			found.append(collider)
	return found

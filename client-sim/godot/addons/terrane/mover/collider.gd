## An object's shapes, where it stands.

const Block := preload("block.gd")

var position: TerranePosition
var yaw: int
var scale: int
## As in a welcome.
var shapes: Array
## Along either level axis, at any yaw. Never too small.
var reach := 0


func _init(at: TerranePosition, turned: int, scaled: int, list: Array) -> void:
	position = at
	yaw = turned
	scale = scaled
	shapes = list
	for shape: Array in shapes:
		reach = maxi(reach, absi(shape[1]) + absi(shape[3]) + Block.half_width_bound(shape[0], shape[4], shape[6]))
	reach = mini(reach * scale / Block.SCALE_ONE + 16, Block.MAX_SIZE_UNITS)

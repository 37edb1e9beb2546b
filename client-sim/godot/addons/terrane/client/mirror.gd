extends "../mover/surroundings.gd"
## The tiles and objects that the server has sent. A function that returns false has found the server at fault.

signal object_entered(object: TerraneObject)
signal object_changed(object: TerraneObject)
## [param with_cell] if it goes because its cell does, and not by itself.
signal object_left(object: TerraneObject, with_cell: bool)
signal cell_completed(cell: Vector3i)
## What is to be drawn is not what it was.
signal tiles_changed
## Something has changed that a body could meet.
signal obstacles_changed

const Body := preload("../mover/body.gd")
const Collider := preload("../mover/collider.gd")
const Far := preload("../wire/far.gd")
const HeldTile := preload("held_tile.gd")
const Kind := preload("kind.gd")
const Message := preload("../wire/message.gd")
const Movers := preload("../wire/movers.gd")
const Pace := preload("pace.gd")
const Tile := preload("../tile.gd")
const Trail := preload("trail.gd")
const Unpack := preload("../wire/unpack.gd")

## The fields of an object's row.
enum { ID, KIND, X, Y, Z, YAW, SCALE, PROPS, NAME, PITCH, ROLL, SLOT, TICK, PARENT, FIELDS }

const NO_CELL := Vector3i(0, -1, 0)
const ROW_TYPES: Array[int] = [
	TYPE_INT, TYPE_INT, TYPE_INT, TYPE_INT, TYPE_INT, TYPE_INT, TYPE_INT,
	TYPE_ARRAY, TYPE_STRING, TYPE_INT, TYPE_INT, TYPE_INT, TYPE_INT, TYPE_ARRAY,
]

var kinds: Array[Kind]
var radii_m := PackedInt64Array([0, 0, 0])
var player_id := 0
var has_terrain := true
var objects: Dictionary[int, TerraneObject]
var tiles: Dictionary[Vector3i, HeldTile]

var _time: Pace
var _snapshot_count := 0
var _steered := Body.new(TerranePosition.new())
var _vehicle_id := 0


func _init(time: Pace) -> void:
	_time = time


func ground_to_walk_on(cell: Vector3i) -> Ground:
	return tiles[cell].ground if tiles.has(cell) else null


func obstacles(cell: Vector3i) -> Obstacles:
	var held: HeldTile = tiles.get(cell)
	if held == null or held.state != HeldTile.Objects.COMPLETE:
		return null
	if held.obstacles == null:
		var colliders: Array[Collider] = []
		for object: TerraneObject in held.objects.values():
			if object._declared.blocks and object.parent_id == 0:
				var shapes := object._declared.shapes(object._props)
				var yaw := Message.angle(object.rotation.y)
				colliders.append(Collider.new(object.position, yaw, roundi(object.scale * 256), shapes))
		held.obstacles = Obstacles.new(colliders)
	return held.obstacles


## Whether every tile within its level's radius of that place has come.
func is_whole_around(place: TerranePosition) -> bool:
	for level in Tile.LEVELS:
		var radius := radii_m[level] * TerranePosition.UNITS_PER_M
		var size := Tile.CELL_UNITS << 2 * level
		var first := Tile.at(level, maxi(place.x - radius, bounds[0]), maxi(place.z - radius, bounds[1]))
		var last := Tile.at(level, mini(place.x + radius, bounds[2]), mini(place.z + radius, bounds[3]))
		for z in range(first.z, last.z + 1):
			for x in range(first.x, last.x + 1):
				var east := clampi(place.x, x * size, (x + 1) * size) - place.x
				var south := clampi(place.z, z * size, (z + 1) * size) - place.z
				var held: HeldTile = tiles.get(Vector3i(x, level, z))
				if east * east + south * south <= radius * radius and (held == null or not held.is_shown):
					return false
	return true


func clear() -> void:
	for object: TerraneObject in objects.values():
		_remove(object, true)
	tiles.clear()
	tiles_changed.emit()


func take_welcome(welcome: Dictionary) -> bool:
	if not Message.has_keys(welcome, ["player", "radii", "bounds", "sea_level", "reach", "kinds"], "iaaiia"):
		return false
	if not Message.has_form(welcome.radii, "iii") or not Message.has_form(welcome.bounds, "iiii"):
		return false
	player_id = welcome.player
	radii_m = welcome.radii
	bounds = welcome.bounds
	sea_level_units = welcome.sea_level
	reach_units = welcome.reach
	kinds.assign(welcome.kinds.map(Kind.decode))
	return not kinds.has(null)


## Takes any message about tiles or objects.
func take(message: Array) -> bool:
	match message[0]:
		Message.GROUND, Message.HEIGHTS:
			return _take_ground(message)
		Message.FAR, Message.FAR_CHANGE:
			return _take_far(message)
		Message.CELL:
			return _take_cell(message)
		Message.OBJECT:
			return _take_row(Vector3i(message[1], 0, message[2]), message[3])
		Message.GONE:
			if message[1] != player_id and objects.has(message[1]):
				_remove(objects[message[1]], false)
		Message.DROP_GROUND:
			var held := _find_or_add(_tile_of(message))
			held.ground = null
			held.drops_ahead += 1
			_forget_if_empty(_tile_of(message))
		Message.DROP_CELL:
			_drop_objects(Vector3i(message[1], 0, message[2]))
		Message.DROP_FAR:
			_drop_objects(_tile_of(message))
	return true


## [param steered] is the player's own body, or that of the vehicle that it drives.
func move_player(steered: Body, vehicle_id: int) -> void:
	_steered = steered
	_vehicle_id = vehicle_id
	var player: TerraneObject = objects.get(player_id)
	if player == null:
		return
	player.position = steered.position
	player.rotation.y = steered.yaw * Message.RADIANS_PER_ANGLE
	if player.parent_id != 0 and player.parent_id == vehicle_id:
		player.position = player.position.moved(player._seat.origin.rotated(Vector3.UP, player.rotation.y))
		player.rotation.y = fposmod(player.rotation.y + player._seat.basis.get_euler().y, TAU)


## [param centre] is the cell of the snapshot's own position.
func take_movers(bytes: PackedByteArray, centre: Vector3i, tick: int) -> bool:
	_snapshot_count += 1
	var groups: Array[PackedInt64Array] = []
	if not Movers.decode(bytes, groups):
		return false
	for group in groups:
		var cell := centre + Vector3i(group[Movers.EAST], 0, group[Movers.SOUTH])
		if tiles.has(cell):
			_apply_records(group, cell, tick)
	return true


func _apply_records(group: PackedInt64Array, cell: Vector3i, tick: int) -> void:
	var slots := tiles[cell].slots
	var ground := tiles[cell].ground
	var west := cell.x * Tile.CELL_UNITS
	var north := cell.z * Tile.CELL_UNITS
	for at in range(Movers.FIRST_SLOT, group.size(), 2):
		var trail: Trail = slots.get(group[at])
		if trail == null or tick <= trail.last_tick:
			continue
		var record := group[at + 1]
		var x := west + (record >> Movers.X_SHIFT & 0x3fff) * Tile.UNITS_PER_STEP
		var z := north + (record >> Movers.Z_SHIFT & 0x3fff) * Tile.UNITS_PER_STEP
		var y: int
		if record & 1:  # Of the heights with these low bits, the one nearest to where it was.
			var lowest := (trail.y >> 9) - (1 << Movers.Y_BITS - 1)
			y = (lowest + ((record >> Movers.Y_SHIFT) - lowest & (1 << Movers.Y_BITS) - 1)) * Tile.UNITS_PER_STEP
		else:
			y = ground.height_units(x, z) if ground != null else trail.y
		trail.add(tick, x, y, z, (record >> Movers.YAW_SHIFT & 63) * (TAU / 64), _snapshot_count)


static func _tile_of(message: Array) -> Vector3i:
	return Vector3i(message[2], message[1], message[3])


func _find_or_add(tile: Vector3i) -> HeldTile:
	if not tiles.has(tile):
		tiles[tile] = HeldTile.new()
	return tiles[tile]


func _forget_if_empty(tile: Vector3i) -> void:
	var held := _find_or_add(tile)
	if held.ground == null and held.state == HeldTile.Objects.ABSENT and held.drops_ahead == 0:
		tiles.erase(tile)


func _show_if_whole(held: HeldTile) -> void:
	var has_ground := not has_terrain or (held.ground != null and held.drops_ahead == 0)
	if has_ground and held.state == HeldTile.Objects.COMPLETE:
		held.is_shown = true
		held.shown_ground = held.ground
	if held.is_shown:
		tiles_changed.emit()


func _take_ground(message: Array) -> bool:
	var ground := Ground.decode(message)
	if ground == null:
		return false
	if message[0] == Message.GROUND:
		var held := _find_or_add(_tile_of(message))
		held.ground = ground
		_show_if_whole(held)
		return true
	for held: HeldTile in tiles.values():
		var is_in_place := held.shown_ground == held.ground
		if held.ground != null:
			held.ground = held.ground.patched(ground)
		if held.shown_ground != null:
			held.shown_ground = held.ground if is_in_place else held.shown_ground.patched(ground)
	obstacles_changed.emit()
	tiles_changed.emit()
	return true


func _take_far(message: Array) -> bool:
	var held := _find_or_add(_tile_of(message))
	if message[0] == Message.FAR:
		held.far = Far.decode(message[4], message[5], message[1], kinds.size())
	elif held.far != null:
		held.far = held.far.changed(message[4], message[5], kinds.size())
	if held.far == null or message[1] == 0:
		return false
	held.state = HeldTile.Objects.COMPLETE
	_show_if_whole(held)
	return true


func _take_cell(message: Array) -> bool:
	var cell := Vector3i(message[1], 0, message[2])
	var reader := Unpack.new(Message.decompress(message[5], message[4], Message.MAX_CHUNK_BYTES))
	var rows: Variant = reader.next()
	if not reader.ok or rows is not Array:
		return false
	var held := _find_or_add(cell)
	if held.state == HeldTile.Objects.ABSENT:
		held.state = HeldTile.Objects.ARRIVING
	var id := 0
	for row: Variant in rows:
		if not Message.has_form(row, "i"):
			return false
		id += row[ID]
		row[ID] = id
		# All viewers share a cell's chunks, so there the player lacks what only it may see.
		if id != player_id and not _take_row(cell, row):
			return false
	if message[3]:
		held.state = HeldTile.Objects.COMPLETE
		cell_completed.emit(cell)
		_show_if_whole(held)
	return true


func _drop_objects(tile: Vector3i) -> void:
	var held := _find_or_add(tile)
	for object: TerraneObject in held.objects.values():
		_remove(object, true)
	held.is_shown = false
	held.shown_ground = null
	held.far = null
	held.obstacles = null
	held.state = HeldTile.Objects.ABSENT
	held.drops_ahead -= int(has_terrain)
	_forget_if_empty(tile)
	tiles_changed.emit()


func _is_row(row: Array) -> bool:
	for field in mini(row.size(), FIELDS):
		if typeof(row[field]) != ROW_TYPES[field] and (field <= SCALE or row[field] != null):
			return false
	if row.size() <= SCALE or row[KIND] < 0 or row[KIND] >= kinds.size():
		return false
	row.resize(FIELDS)
	if row[PROPS] != null and not row[PROPS].all(Message.has_form.bind("iv")):
		return false
	return (row[SLOT] == null or row[TICK] != null) and (row[PARENT] == null or Message.has_form(row[PARENT], "iiiii"))


func _take_row(cell: Vector3i, row: Array) -> bool:
	if not _is_row(row):
		return false
	var object: TerraneObject = objects.get(row[ID])
	var held: HeldTile = tiles.get(cell)
	var is_player: bool = row[ID] == player_id
	var is_new := object == null
	if not is_player and (held == null or held.state == HeldTile.Objects.ABSENT):
		if not is_new:
			_remove(object, false)  # No drop_cell would ever free it.
		return true
	if is_new:
		object = TerraneObject.new()
		object.id = row[ID]
		object._time = _time
		object._cell = NO_CELL
		objects[object.id] = object
	_leave_cell(object)
	_describe(object, row)
	if is_player:
		move_player(_steered, _vehicle_id)
	else:
		_place(object, cell, row, is_new)
		_enter_cell(object, cell, -1 if row[SLOT] == null else row[SLOT])
	(object_entered if is_new else object_changed).emit(object)
	return true


func _describe(object: TerraneObject, row: Array) -> void:
	object._declared = kinds[row[KIND]]
	object.kind = object._declared.name
	object.scale = row[SCALE] / 256.0
	object._props = row[PROPS] if row[PROPS] else []
	object.name = row[NAME] if row[NAME] else ""
	object.rotation.x = row[PITCH] * Message.RADIANS_PER_ANGLE if row[PITCH] else 0.0
	object.rotation.z = row[ROLL] * Message.RADIANS_PER_ANGLE if row[ROLL] else 0.0
	object.parent_id = row[PARENT][0] if row[PARENT] else 0
	if object.parent_id != 0:
		var seat: Array = row[PARENT]
		var offset := Vector3(seat[1], seat[2], seat[3]) / TerranePosition.UNITS_PER_M
		object._seat = Transform3D(Basis(Vector3.UP, seat[4] * Message.RADIANS_PER_ANGLE), offset)


func _place(object: TerraneObject, cell: Vector3i, row: Array, is_new: bool) -> void:
	var rested := object.position
	var rested_yaw := object.rotation.y
	if row[SLOT] == null:
		object._trail = null
	elif object._trail == null:
		object._trail = Trail.new(_snapshot_count)
		if not is_new:  # One that sets out was at its resting place a tick before.
			object._trail.add(row[TICK] - 1, rested.x, rested.y, rested.z, rested_yaw)
	elif object._cell == cell and object._slot == row[SLOT] and object._trail.last_tick > row[TICK]:
		return  # A message that was sent again must not pull it back.
	var at := TerranePosition.new(cell.x * Tile.CELL_UNITS + row[X], row[Y], cell.z * Tile.CELL_UNITS + row[Z])
	object.position = at
	var yaw: float = row[YAW] * Message.RADIANS_PER_ANGLE
	object.rotation.y = yaw
	if object._trail != null:
		object._trail.add(row[TICK], at.x, at.y, at.z, yaw)


func _enter_cell(object: TerraneObject, cell: Vector3i, slot: int) -> void:
	var held := tiles[cell]
	object._cell = cell
	object._slot = slot
	held.objects[object.id] = object
	if slot >= 0:
		held.slots[slot] = object._trail
	_note_obstacle(object, held)


func _leave_cell(object: TerraneObject) -> void:
	var held: HeldTile = tiles.get(object._cell)
	if held != null:
		held.objects.erase(object.id)
		if held.slots.get(object._slot) == object._trail:
			held.slots.erase(object._slot)
		_note_obstacle(object, held)


func _note_obstacle(object: TerraneObject, held: HeldTile) -> void:
	if object._declared.blocks and held.obstacles != null:
		held.obstacles = null
		obstacles_changed.emit()


func _remove(object: TerraneObject, with_cell: bool) -> void:
	_leave_cell(object)
	objects.erase(object.id)
	object_left.emit(object, with_cell)

extends "suite.gd"
## The vectors in protocol/vectors, which the C library passes too.

const Body = preload("res://addons/terrane/mover/body.gd")
const Cipher = preload("res://addons/terrane/wire/cipher.gd")
const Collider = preload("res://addons/terrane/mover/collider.gd")
const Draft = preload("res://addons/terrane/scene/draft.gd")
const Gait = preload("res://addons/terrane/mover/gait.gd")
const Ground = preload("res://addons/terrane/wire/ground.gd")
const Login = preload("res://addons/terrane/client/login.gd")
const Message = preload("res://addons/terrane/wire/message.gd")
const Mover = preload("res://addons/terrane/mover/mover.gd")
const Pack = preload("res://addons/terrane/wire/pack.gd")
const Probes = preload("res://addons/terrane/mesher/probes.gd")
const Session = preload("res://addons/terrane/client/session.gd")
const Tile = preload("res://addons/terrane/tile.gd")
const Trail = preload("res://addons/terrane/client/trail.gd")
const Unpack = preload("res://addons/terrane/wire/unpack.gd")


class Yard:
	extends "res://addons/terrane/mover/surroundings.gd"

	var heights
	var corner = Vector3i.ZERO
	var things: Array[Collider] = []
	var grounds = {}

	func ground_to_walk_on(cell: Vector3i) -> Ground:
		if not grounds.has(cell):
			var ground = Ground.of_tile(cell)
			for i in ground.heights.size():
				var at = ground.first + Vector2i(i % 67, i / 67) - Vector2i(corner.x, corner.z) * 64
				ground.heights[i] = heights[posmod(at.y, heights.size())][posmod(at.x, heights.size())]
			grounds[cell] = ground
		return grounds[cell]

	func obstacles(cell: Vector3i) -> Obstacles:
		return Obstacles.new(things.filter(func(thing): return Tile.at(0, thing.position.x, thing.position.z) == cell))

	func place(numbers, first = 0):
		var origin = Tile.corner(corner)
		return TerranePosition.new(origin.x + numbers[first], numbers[first + 1], origin.z + numbers[first + 2])


func gait_of(numbers, more):
	for i in Gait.MEASURES.size():
		more[Gait.MEASURES[i]] = numbers[i]
	return Gait.new(more)


func cipher_of(given):
	return Cipher.new(given.secret.hex_decode(), given.server_nonce.hex_decode(), given.hello.hex_decode())


## With floats for integers, since Godot reads JSON's numbers as floats, which the largest do not fit.
func roughly(item):
	if item is Array:
		return item.map(roughly)
	if item is Dictionary:
		return item.keys().map(func(key): return [key, roughly(item[key])])
	return float(item) if item is int else item


func test_client_messages_are_written_as_published():
	for each in vectors("messages.json").from_client:
		var message = Unpack.new(each.bytes.hex_decode()).next()
		expect_equal(roughly(message), roughly(each.message), "the message")
		if message[0] == Message.MOVE:
			var inputs: Array[PackedInt32Array] = []
			for run in message.slice(2):
				for i in run[0]:
					inputs.append(PackedInt32Array((run + [0, 0]).slice(1, 6).map(func(field): return int(field))))
			message = Message.move(message[1], inputs)
		expect_equal(Pack.encode(message).hex_encode(), each.bytes, "its bytes")


func session_after(packets):
	var session = Session.new()
	session.login.be_guest("ada")
	session.line.opened.emit()
	for packet in packets:
		session.line.received.emit(Message.CONTROL, packet.bytes.hex_decode())
	return session


func test_server_messages_leave_what_is_published():
	var packets = vectors("messages.json").from_server
	for i in packets.size():
		var session = session_after(packets.slice(0, i + 1))
		expect_equal(session.stage, Session.Stage.PLAYING, packets[i].about)
		expect(not packets[i].get("absent", []).any(func(id): return id in session.mirror.objects), packets[i].about)
		for given in packets[i].objects:
			var object = session.mirror.objects[given.id]
			var held = [str(object.kind), [object.position.x, object.position.y, object.position.z]]
			expect_equal(
				held + [Message.angle(object.rotation.y)], [given.kind, given.position, given.yaw], packets[i].about
			)
			for prop in given.props:
				expect_equal(
					roughly(object.prop(prop)), roughly(given.props[prop]), "%s: %s" % [packets[i].about, prop]
				)


func test_malformed_messages_end_the_connection():
	var file = vectors("messages.json")
	for bad in file.malformed:
		var session = session_after(file.from_server)
		var reasons = []
		session.interrupted.connect(func(reason, _text, _is_final): reasons.append(reason))
		Engine.print_error_messages = false  # Godot reports a bad zstd frame by itself.
		session.line.received.emit(Message.CONTROL, bad.bytes.hex_decode())
		Engine.print_error_messages = true
		expect_equal(reasons, [Session.Reason.BAD_SERVER], bad.about)


func test_a_mover_is_drawn_two_ticks_behind_and_goes_on_for_five_anywhere_in_the_world():
	var origin = TerranePosition.from_metres(9e8, 0, -9e8)
	var trail = Trail.new(0)
	for tick in range(1, 701):  # A metre a tick, with one late input.
		var metres = tick - int(tick == 696)
		trail.add(tick, origin.x + (metres << 16), 0, origin.z, fposmod(tick * 0.1, TAU), tick)
	for now in [697.5, 698.0, 701.25, 704.0]:
		var expected = Vector4(now - 2, 0, 0, minf(now - 2, 700) * 0.1)
		expect_near(trail.place(now, origin), expected, 0.001, "the place at %f" % now)
	expect_near(trail.place(800, origin), Vector4(705, 0, 0, 70), 0.001, "the place at which it stops")


func test_packets_are_sealed_and_opened_as_published():
	var given = vectors("access.json").connection
	var cipher = cipher_of(given)
	for each in given.packets:
		if each.from == "client":
			expect_equal(
				cipher.seal(each.channel, each.message.hex_decode()).hex_encode(), each.packet, "a sealed packet"
			)
		else:
			expect_equal(
				cipher.open(each.channel, each.packet.hex_decode()).hex_encode(), each.message, "an opened packet"
			)
			expect(cipher.open(each.channel, each.packet.hex_decode()).is_empty(), "a repeated packet does not open")


func test_a_packet_with_any_byte_changed_does_not_open():
	var given = vectors("access.json").connection
	var first = given.packets.filter(func(each): return each.from == "server")[0]
	for i in first.packet.length() / 2:
		var packet = first.packet.hex_decode()
		packet[i] ^= 1
		expect(cipher_of(given).open(first.channel, packet).is_empty(), "byte %d is checked" % i)


func test_a_hello_carries_the_voucher_and_never_the_secret():
	for each in vectors("access.json").tokens:
		var login = Login.new()
		expect(login.hold_token(each.token), "the token is taken")
		var hello = login.hello().hex_encode()
		expect(each.token.substr(64) in hello and each.secret not in hello, "the hello for " + each.account)


func test_ghosts_step_as_published():
	var file = vectors("move.json")
	var yard = Yard.new()
	yard.heights = file.heights
	for case in file.cases:
		yard.bounds = case.get("bounds", file.bounds)
		var gait = gait_of([case.speed, 0, 0, 0, 0, 0, 0, 0, 0], {"ghost": true})
		var body = Mover.step(Body.new(yard.place(case.from)), gait, [case.step[0], case.step[1], case.yaw, 0, 0], yard)
		expect(body.equals(Body.new(yard.place(case.to), Vector3i.ZERO, case.yaw)), case.name)


func yard_of(walk):
	var yard = Yard.new()
	yard.heights = walk.heights
	yard.corner = Vector3i(walk.corner[0], 0, walk.corner[1])
	yard.sea_level_units = walk.sea
	yard.reach_units = 64 << 16
	var origin = Tile.corner(yard.corner)
	yard.bounds = [origin.x - walk.fence, origin.z - walk.fence, origin.x + walk.fence, origin.z + walk.fence]
	for row in walk.colliders:
		yard.things.append(Collider.new(yard.place(row), row[3], row[4], [row.slice(5)]))
	return yard


func test_bodies_walk_as_published():
	for walk in vectors("move.json").walks:
		var yard = yard_of(walk)
		var gait = gait_of(walk.def, {"flying": walk.def[9] == 1})
		var body = Body.new(yard.place(walk.from), Vector3i.ZERO, 0, Body.IN_AIR)
		for leg in walk.legs:
			body.velocity = (body.velocity + Vector3i(leg[0], leg[1], leg[2])).clampi(-655360, 655360)
			if body.velocity.y > 0 and body.footing != Body.IN_WATER:
				body.footing = Body.IN_AIR
			for tick in leg[7]:
				body = Mover.step(body, gait, [leg[3], leg[5], 0, leg[4], leg[6]], yard)
			var expected = Body.new(yard.place(leg, 8), Vector3i(leg[11], leg[12], leg[13]), 0, leg[14])
			if not expect(body.equals(expected), "leg %d of %s" % [walk.legs.find(leg), walk.name]):
				break


func drafts_of(file):
	var drafts: Dictionary[Vector3i, Draft] = {}
	for given in file.tiles:
		var draft = Draft.new()
		draft.tile = Vector3i(given.tile[1], given.tile[0], given.tile[2])
		draft.ground = Ground.of_tile(draft.tile)
		for i in draft.ground.heights.size():
			var at = (draft.ground.first + Vector2i(i % draft.ground.size.x, i / draft.ground.size.x))
			at *= Tile.SPACING_M[draft.tile.y]
			var mixed = ((at.x & 65535) * 7919 + (at.y & 65535) * 28657) % 65521
			draft.ground.heights[i] = mixed * mixed % 65521 % 397 + 23 * absi(((at.x + 3 * at.y) & 2047) - 1024) - 4000
		if draft.tile.y > 0:
			var far = Draft.Far.decode(given.objects.hex_decode(), given.get("cover", "").hex_decode(), draft.tile.y, 3)
			draft.far = far.changed(given.objects_change.hex_decode(), given.get("cover_change", "").hex_decode(), 3)
		drafts[draft.tile] = draft
	return drafts


func expect_mesh(surface, expected, what):
	var digest = 0
	for i in surface.indices.size():
		digest = (digest * 31 + surface.indices[i - i % 3 + (3 - i % 3) % 3]) % 1000000007  # Godot winds the other way.
	var sums = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
	for i in surface.positions.size():
		digest = (digest * 31 + (surface.colours[i].to_rgba32() >> 8)) % 1000000007
		for axis in 3:
			sums[axis] += 1000 * (1 + i % 3) * surface.positions[i][axis]
			sums[3 + axis] += 1000 * (1 + i % 3) * surface.normals[i][axis]
	expect_equal([surface.positions.size(), surface.indices.size(), digest], expected.slice(0, 3), what)
	for i in 6:
		expect(
			absf(sums[i] - expected[3 + i]) <= 50, "sum %d of %s is %f, not %d" % [i, what, sums[i], expected[3 + i]]
		)


func test_tiles_are_meshed_as_published():
	var file = vectors("mesh.json")
	var drafts = drafts_of(file)
	var shapes: Array[Draft.FarShape] = []
	shapes.assign(file.shapes.map(func(hex): return Draft.FarShape.decode(hex.hex_decode())))
	for given in file.tiles:
		var draft = drafts[Vector3i(given.tile[1], given.tile[0], given.tile[2])]
		expect_equal(draft.plan(drafts, null, true), given.has("layout"), "that %s is drawn" % [given.tile])
		if draft.layout == null:
			continue
		var layout = [draft.layout.child_mask] + Array(draft.layout.edge_levels + draft.layout.corner_levels)
		expect_equal(layout, given.layout, "the layout of %s" % [given.tile])
		draft.build(shapes, file.sea, Callable())
		expect_mesh(draft.land, given.terrain_mesh, "the terrain of %s" % [given.tile])
		expect_mesh(draft.water, given.water_mesh, "the water of %s" % [given.tile])
		if draft.tile.y > 0:
			expect_mesh(draft.objects, given.objects_mesh, "the objects of %s" % [given.tile])


func test_probes_see_the_published_sky():
	var file = vectors("mesh.json")
	var drafts = drafts_of(file)
	for probe in file.probes:
		var tile = Tile.at(2, probe[0] << 16, probe[1] << 16)
		var around: Array[Ground] = []
		for i in 9:
			var neighbour = drafts.get(tile + Vector3i(i % 3 - 1, 0, i / 3 - 1))
			around.append(neighbour.ground if neighbour else null)
		var sky = Probes.bake(tile, around, file.bounds)[posmod(probe[1] / 64, 32) * 32 + posmod(probe[0] / 64, 32)]
		expect_equal(sky, Probes.OPEN_SKY if probe[2] < 0 else probe[2], "the sky at %s" % [probe])

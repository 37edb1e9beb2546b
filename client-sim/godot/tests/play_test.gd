extends "live_suite.gd"
## A player's life on a real server that wants tokens.

var felled_id
var tower_id


func set_up():
	server = Server.new()
	server.start_with_tokens()
	client = new_client()


func far_objects_of(kind, tile):
	var index = client._session.mirror.kinds.find_custom(func(each): return each.name == kind)
	var numbers = client._scenery.drawn[tile].far.objects
	return range(4, numbers.size(), 7).filter(func(at): return numbers[at] == index).size()


func join_aside(account, terrain = TerraneClient.Terrain.UNDRAWN):
	var other = new_client()
	other.terrain = terrain
	other.rebase_radius_m = 0
	other.radii_m = Vector3i(192, 192, 192)
	other.join_with_token(server.token(account))
	return other


func test_bad_logins_close_with_a_reason():
	expect_equal(client.join_with_token("not hex"), ERR_INVALID_PARAMETER, "a join with no token")
	expect_equal(client.join(""), ERR_INVALID_PARAMETER, "a join with no name")
	client.address = "localhost"
	expect(client.join("ada") != OK and "HOST:PORT" in client.reason_text, "an address needs a port")
	expect_equal((await client.act("open")).reason, "the client is not connected", "the reply while closed")
	client.address = server.address.replace("127.0.0.1", "localhost")
	var token = server.token("ada").strip_edges()
	for attempt in [client.join.bind("ada"), client.join_with_token.bind("00".repeat(32) + token.substr(64))]:
		attempt.call()
		await until(func(): return client.state == TerraneClient.State.CLOSED, "it is refused")
		expect_equal(client.reason, TerraneClient.Reason.TOKEN, "the reason")


func test_a_token_logs_in_and_all_three_levels_are_drawn():
	client.join_with_token(server.token("ada"))
	await until_settled()
	expect_equal(client.player.name, "ada", "the player's name")
	for level in 3:
		var tile = client.get_node("Tiles/Level%d_%d_0" % [level, [0, 2, 2][level]])
		expect(tile.get_node("Land").mesh.get_surface_count() == 1, "level %d has land" % level)
	expect(not client.find_children("Water", "", true, false).is_empty(), "there is water")
	expect(named("first-tree").node.visible, "a kind with no scene has its far shape")
	expect_near(named("first-chest").node.position, Vector3(10, server.admin(["height", 10, 4]).height, 4), 0.001, "it")
	var skies = range(-3000, 3000, 100).map(func(x): return client.sky_visibility(Vector3(x, 0, 900)))
	expect(skies.min() > 0.5 and skies.min() < 1.0, "the probes see hills")


func test_physics_meets_the_ground_that_the_server_walks_on():
	await physics_frame
	for at in [Vector3(0.7, 0, 0.4), Vector3(-128, 0, 17.3), Vector3(201.5, 0, -99.9), Vector3(-77.1, 0, -256)]:
		var ray = PhysicsRayQueryParameters3D.create(at + Vector3.UP * 500, at + Vector3.DOWN * 500)
		at.y = server.admin(["height", at.x, at.z]).height
		expect_near(root.world_3d.direct_space_state.intersect_ray(ray).position, at, 0.002, "the ray's hit")
		expect(absf(client.ground_height(at) - at.y) < 0.001, "ground_height")


func test_actions_are_answered_and_their_changes_signalled():
	var chest = named("first-chest")
	var heard = []
	client.object_changed.connect(func(object): heard.append(object.id))
	client.object_left.connect(func(object): heard.append(-object.id))
	expect(not (await client.act("open", chest.id)).ok and chest.prop("items") == null, "the chest is out of reach")
	await walk_to(-4, 5)
	felled_id = named("first-tree").id
	expect((await client.act("destroy", felled_id)).ok and heard.has(-felled_id), "the tree is felled")
	await walk_to(6, 4)
	expect((await client.act("open", chest.id)).ok and heard.has(chest.id), "the chest opens")
	expect_equal(chest.prop("items")[0].count, 12, "its wood")
	var site = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(-3, client.ground_height(Vector3(-3, 0, -4)), -4))
	tower_id = (await client.act_at("build", site, {"kind": "tower"})).result
	expect(client.objects[tower_id].node.transform.is_equal_approx(site), "the tower stands as it was put")
	server.admin(["time", "advance", 1800])
	await until(func(): return named("first-crop").prop("growth") >= 0.5, "the crop has grown")
	expect(named("first-crop").prop("growth") < 0.7 and named("first-camp").prop("resources") <= 640, "rates apply")
	client.object_changed.get_connections().map(func(each): each.signal.disconnect(each.callable))
	client.object_left.get_connections().map(func(each): each.signal.disconnect(each.callable))


func test_what_the_protocol_cannot_carry_is_refused_here_and_a_burst_is_paced():
	for arguments in [Vector3.ONE, NAN, {1: 2}, [[[[[[[[[0]]]]]]]]], "x".repeat(2000)]:
		expect_equal((await client.act("say", 0, arguments)).outcome, TerraneReply.Outcome.REFUSED, "the outcome")
	var replies = []
	for i in 50:
		(func(): replies.append(await client.act("holdings"))).call()
	await until(func(): return replies.size() == 50, "all are answered")
	expect(replies.all(func(reply): return reply.ok and reply.result.total == 1), "each is done")


func test_a_shut_door_stops_the_player_and_an_open_one_lets_it_in_as_predicted():
	await teleport(16, 12)
	await walk_to(22, 18, 40)
	expect(client.player.node.position.x < 19.3, "the door is in the way")
	expect((await client.act("open", named("first-door").id)).ok, "it opens")
	await seconds(0.5)
	var before = client._session.path.corrections
	client.jump()
	await until(func(): return client.footing == TerraneClient.Footing.IN_AIR, "it jumps")
	client.walk = Vector3(1, 0, 1)
	await until(func(): return not client._session.path.body().equals(client._session.path.confirmed), "it is ahead")
	await walk_to(22, 18)
	expect_near(client.player.node.position * Vector3(1, 0, 1), Vector3(22, 0, 18), 0.1, "the player")
	expect_equal(client._session.path.corrections, before, "the count of corrections")


func test_another_player_is_heard_and_drawn_between_snapshots():
	var other = join_aside("bob")
	var chat = []
	client.event_received.connect(func(event, data): chat.append([event, data]), CONNECT_ONE_SHOT)
	expect((await other.act("say", 0, {"text": "grüß dich"})).ok, "an action waits for the login")
	await until(func(): return named("bob") != null and not chat.is_empty(), "bob is seen and heard")
	expect_equal(chat[0], ["chat", {"from": "bob", "text": "grüß dich"}], "the event")
	var bob = named("bob")
	var drawn = {}
	var sent = {}
	other.walk = Vector3(0, 0, 2)
	while bob.node.position.z < 5:
		drawn[bob.node.position] = true
		sent[bob.position.z] = true
		await process_frame
	expect(drawn.keys().any(func(at): return fmod(at.z * 128, 1) != 0) and sent.size() > 2, "he is drawn in between")
	other.walk = Vector3.ZERO
	await until(func(): return bob.node.position == other.player.node.position, "he comes to rest where he is")
	await until(other.is_view_complete, "his view is complete")
	expect(other.find_children("Land", "", true, false).is_empty(), "he draws no terrain")
	other.free()
	await until(func(): return named("bob") == null, "he has left")


func test_a_game_with_its_own_terrain_gets_far_objects_on_its_own_heights():
	var other = new_client()
	other.terrain = TerraneClient.Terrain.UNSENT
	other.own_height = func(_x_m, _z_m): return 1000.0
	other.rebase_radius_m = 0
	other.radii_m = Vector3i(192, 600, 600)
	other.join_with_token(server.token("cat"))
	await until(other.is_view_complete, "the view is complete")
	expect(is_nan(other.ground_height(Vector3.ZERO)), "no ground came")
	var forests = other.find_children("Objects", "MeshInstance3D", true, false)
	expect(forests.any(func(each): return each.mesh != null and each.get_aabb().end.y > 1000), "trees stand on it")
	other.free()


func test_levelled_ground_is_drawn_anew():
	await teleport(126, 130)
	await until_settled()
	var mesh = client.get_node("Tiles/Level0_1_1/Land").mesh
	var reply = await client.act_at("level", client.player.node.transform)
	await until(func(): return client.get_node("Tiles/Level0_1_1/Land").mesh != mesh, "the next cell is meshed again")
	expect(absf(client.ground_height(Vector3(131, 0, 133)) - reply.result) < 0.01, "it is level across the border")


func test_the_player_sails_a_boat():
	await teleport(662, -344, -1)
	await until(func(): return named("first-boat") != null, "the boat is in view")
	var boat = named("first-boat")
	expect_equal((await client.act("board", boat.id)).result, "driver", "the seat")
	await until_settled()
	var start = boat.node.position
	client.walk = Vector3(8, 0, 0)
	await until(func(): return boat.node.position.x > start.x + 3, "it has sailed")
	expect_near(client.player.node.position, boat.node.transform * Vector3(0, 0.4, 0.6), 0.01, "the driver")
	client.walk = Vector3.ZERO
	expect((await client.act("leave")).ok, "the player gets off")


func test_a_new_tower_shows_as_an_impostor_from_kilometres_away():
	await teleport(4000, 0)
	await until_settled()
	var before = far_objects_of("tower", Vector3i(0, 2, 0))
	var mesh = client.get_node("Tiles/Level2_0_0/Objects").mesh
	server.admin(["spawn", "tower", 300, "ground", 300])
	await until(func(): return far_objects_of("tower", Vector3i(0, 2, 0)) == before + 1, "it is in the far tile")
	var grown = client.get_node("Tiles/Level2_0_0/Objects").mesh
	expect_equal(grown.surface_get_array_len(0), mesh.surface_get_array_len(0) + 16, "the vertex count")


func measure_at_home():
	await teleport(0, 0)
	await until_settled()
	await frames(3)
	return {"bytes": OS.get_static_memory_usage(), "nodes": get_node_count()}


func travel_to(x_m, peaks):
	var way = signi((x_m << 16) - client.player.position.x)
	client.walk = Vector3(1500 * way, 0, 0)
	while signi((x_m << 16) - client.player.position.x) == way:
		peaks.bytes = maxi(peaks.bytes, OS.get_static_memory_usage())
		peaks.nodes = maxi(peaks.nodes, get_node_count())
		peaks.stray_m = maxf(peaks.stray_m, client.player.node.position.length())
		await process_frame
	client.walk = Vector3.ZERO
	await seconds(2)  # The inputs that are on their way carry it further.


func test_fifty_km_and_back_keeps_memory_and_nodes_steady_and_finds_the_changes():
	var before = await measure_at_home()
	var peaks = {"bytes": 0, "nodes": 0, "stray_m": 0.0, "rebases": 0}
	client.rebased.connect(func(_step): peaks.rebases += 1)
	server.admin(["speed", "ada", 1500, "ghost"])
	Engine.max_fps = 240  # Each frame has a budget for messages.
	await travel_to(50000, peaks)
	await until_settled()
	expect(named("first-chest") == null and client.origin.x >= 48000 << 16, "it is far away")
	await travel_to(0, peaks)
	Engine.max_fps = 60
	await teleport(30000, 0)  # So that it comes home as it did before, holding no tile in a margin.
	await until_settled()
	server.admin(["speed", "ada", 5])
	var after = await measure_at_home()
	print("        before %s, after %s, on the way %s" % [before, after, peaks])
	expect(peaks.rebases >= 40 and peaks.stray_m <= 2000, "the origin followed")
	expect(absf(float(after.nodes) / before.nodes - 1) < 0.1 and after.bytes < 1.1 * before.bytes, "both came back")
	expect(peaks.nodes < 3 * before.nodes and peaks.bytes < 3 * before.bytes, "both stayed bounded")
	expect_equal(int(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)), 0, "the count of orphans")
	expect(named("first-chest").prop("opened") and client.objects.has(tower_id), "the chest and tower are as left")
	expect(not client.objects.has(felled_id), "the tree is still down")


func test_it_reconnects_by_itself_and_keeps_its_nodes_meanwhile():
	client.timeout_s = 2
	client.join_with_token(server.token("ada"))
	await until_settled()
	var nodes = [client.player.node, named("first-chest").node, client.get_node("Tiles/Level0_0_0/Land").mesh]
	var count = get_node_count()
	server.kill()
	var replies = []
	(func(): replies.append(await client.act("holdings"))).call()
	await until(func(): return client.state == TerraneClient.State.RECONNECTING, "the loss is noticed")
	(func(): replies.append(await client.act("holdings"))).call()
	server.start_with_tokens()
	await until_settled()
	await until(func(): return replies.size() == 2, "both actions are answered")
	expect(replies[0].outcome != TerraneReply.Outcome.REFUSED and replies[1].ok, "neither is refused")
	expect_equal(
		[client.player.node, named("first-chest").node, client.get_node("Tiles/Level0_0_0/Land").mesh], nodes, "it"
	)
	expect(absi(get_node_count() - count) < 10, "no node is doubled")


func test_a_kick_is_final_and_frees_everything():
	server.admin(["kick", "ada"])
	await until(func(): return client.state == TerraneClient.State.CLOSED, "it is closed")
	await frames(2)
	expect_equal(
		[client.reason, client.get_child_count(), client.objects.size()], [TerraneClient.Reason.KICKED, 0, 0], "it"
	)

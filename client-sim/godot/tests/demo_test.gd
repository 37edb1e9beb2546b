extends "live_suite.gd"
## Plays the demo by its keys. Given a display, it looks for sky through seams, and saves pictures in SCREENSHOTS.

var demo
var folder = OS.get_environment("SCREENSHOTS")
var draws = DisplayServer.get_name() != "headless"


func set_up():
	server = Server.new()
	var flags = server.copy_default_world()
	DirAccess.copy_absolute("res://demo/rules/travel.lua", server.path("world/rules/travel.lua"))
	server.start(flags + ["--timeout", 300])  # One picture can take that long on a busy machine.
	server.run_bots("res://demo/bots/companion.lua", 1)
	RenderingServer.render_loop_enabled = false  # Drawing in software is slow, so only the pictures are drawn.
	demo = load("res://demo/demo.tscn").instantiate()
	client = demo.get_node("Client")
	client.address = server.address
	root.add_child(demo)
	await until_settled()


func hold(key, is_down):
	var event = InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_down
	Input.parse_input_event(event)
	await frames(2)


func press(key):
	await hold(key, true)
	await hold(key, false)


func look(yaw, pitch, distance_m):
	demo.camera.yaw = yaw
	demo.camera.pitch = pitch
	demo.camera.distance_m = distance_m


func picture():
	await until_settled()
	await seconds(0.8)
	for i in 2:
		RenderingServer.force_draw()
	return root.get_texture().get_image()


func shoot(file):
	if draws and not folder.is_empty():
		root.size = Vector2i(1280, 720)
		(await picture()).save_png(folder.path_join(file + ".png"))


func carried(item):
	return client.player.prop("inventory").reduce(
		func(sum, stack): return sum + stack.count * int(stack.kind == item), 0
	)


func owned(kind):
	return client.objects.values().any(func(each): return each.kind == kind and each.prop("owner") == client.player.id)


func test_the_player_walks_to_a_chest_and_empties_it():
	look(atan2(-10, -4), -0.2, 7)
	await hold(KEY_W, true)
	await until(func(): return demo.deeds.target() == named("first-chest"), "the chest is within reach")
	await hold(KEY_W, false)
	await press(KEY_E)
	await until(func(): return carried("ore") == 3, "it is emptied")
	await press(KEY_G)
	await until(func(): return "Well met, wanderer!" in demo.hud._news.text, "the other player answers")
	look(-2.45, -0.18, 6)
	await shoot("chest")


func test_the_player_goes_through_a_door():
	await teleport(17, 13)
	await press(KEY_E)
	await until(func(): return named("first-door").prop("open"), "the door opens")
	look(-0.75 * PI, -0.1, 7)
	await hold(KEY_W, true)
	await until(func(): return client.player.node.position.x > 22, "the player is inside")
	await hold(KEY_W, false)
	await shoot("indoors")


func test_the_player_fells_a_tree_plants_and_builds_a_tower():
	await teleport(-7, 7)
	await press(KEY_E)
	await until(func(): return carried("wood") == 24, "the tree is felled")
	look(2.2, -0.2, 7)
	await press(KEY_1)
	await press(KEY_2)
	await until(func(): return owned("crop") and owned("tower"), "both stand")


func test_the_levels_show_in_colour():
	demo.hud.hide()
	await press(KEY_L)
	look(-1.1, -0.42, 900)
	expect(client.find_child("Land", true, false).material_overlay != null, "tiles are tinted")
	await shoot("levels")
	await press(KEY_L)


func test_no_sky_shows_through_a_seam():
	if not draws:
		return
	var eye = Camera3D.new()
	eye.environment = Environment.new()
	eye.environment.background_mode = Environment.BG_COLOR
	eye.environment.background_color = Color.MAGENTA
	eye.near = 10
	eye.far = 12000
	eye.fov = 25
	demo.add_child(eye)
	eye.make_current()
	root.size = Vector2i(640, 360)
	root.msaa_3d = Viewport.MSAA_DISABLED
	var waters = client.find_children("Water", "", true, false)
	waters.map(func(each): each.hide())
	for from in [Vector3(500, 900, 0), Vector3(-500, 900, 100), Vector3(0, 900, 500), Vector3(3000, 5000, 900)]:
		for side in [1, -1]:
			eye.look_at_from_position(from, from * Vector3(-0.6, 0, -0.6) * side + Vector3(0, 0, 1))
			var pixels = (await picture()).get_data().hex_encode()
			expect(pixels.count("ff00ff") == 0, "no sky is seen from %s" % from)
	client.get_node("Tiles/Level1_0_0").hide()
	eye.look_at_from_position(Vector3(400, 900, 0), Vector3(400, 0, 400))
	expect((await picture()).get_data().hex_encode().count("ff00ff") > 0, "a hole would be seen")
	client.get_node("Tiles/Level1_0_0").show()
	waters.map(func(each): each.show())
	root.msaa_3d = Viewport.MSAA_4X
	eye.free()


func test_the_tower_is_seen_from_kilometres_away():
	demo.hud.show()
	await press(KEY_T)
	await until(func(): return client.player.position.minus(demo.deeds._tower).length() > 2400, "the player is far off")
	await until_settled()
	await seconds(0.5)
	var way = demo.camera.position.direction_to(client.to_scene(demo.deeds._tower))
	expect(way.dot(-demo.camera.basis.z) > 0.999, "the camera is on it")
	await shoot("tower")


func test_the_player_sails():
	await press(KEY_B)
	await until(func(): return demo.deeds.target() != null and demo.deeds.target().kind == "boat", "the boat is near")
	await press(KEY_E)
	look(-1.3, -0.15, 10)
	await hold(KEY_W, true)
	await until(func(): return named("first-boat").node.position.x + client.origin.x / 65536 > 680, "it has sailed")
	await hold(KEY_W, false)
	look(0.4, -0.15, 10)
	await shoot("boat")


func test_a_village_by_the_lake_is_drawn_to_the_horizon():
	await teleport(455, -1212)
	await until_settled()
	expect(client.objects.values().any(func(each): return each.kind == "tower" and each.node.visible), "its tower shows")
	demo.hud.hide()
	look(-2.35, -0.26, 125)
	await shoot("horizon")


func test_the_player_jumps_fifty_km_and_comes_home():
	await press(KEY_J)
	await until(func(): return client.player.position.minus(TerranePosition.new()).length() > 49000, "it is far off")
	look(0.4, -0.25, 80)
	await shoot("far")
	await press(KEY_H)
	await until(func(): return owned("tower"), "the tower is still there")

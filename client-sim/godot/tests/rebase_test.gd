extends "live_suite.gd"
## A walk over the rebase radius, among one of each thing that a rebase must not disturb. Given a display, it also
## compares the pictures before and after, which is the only way to see where particles are.

const START := Vector3(1990, 0, 0)

var stage = Node3D.new()
var camera = Camera3D.new()
var things = {}
var focus: Vector3
var trail = PackedVector3Array()
var centre: TerranePosition
var draws = DisplayServer.get_name() != "headless"


func set_up():
	server = Server.new()
	server.start()
	root.add_child(stage)
	client = new_client(stage)
	client.radii_m = Vector3i(192, 192, 192)
	client.terrain = TerraneClient.Terrain.UNDRAWN if draws else TerraneClient.Terrain.DRAWN
	client.join("ada")
	await until(func(): return client.player != null, "it has logged in")
	await teleport(START.x, START.z)
	await until_settled()
	centre = client.to_world(client.player.node.position + Vector3.UP * 60)


func add(label, node, offset, parent = stage):
	node.position = client.to_scene(centre) + offset if parent == stage or node.top_level else offset
	if node is CollisionObject3D:
		var shape = CollisionShape3D.new()
		shape.shape = BoxShape3D.new()
		node.add_child(shape)
	parent.add_child(node)
	things[label] = node
	return node


func add_emitter(label, emitter, offset):
	var mesh = BoxMesh.new()
	mesh.size = Vector3.ONE * 0.4
	mesh.material = StandardMaterial3D.new()
	mesh.material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	mesh.material.albedo_color = Color.MAGENTA
	emitter.set("mesh" if emitter is CPUParticles3D else "draw_pass_1", mesh)
	if emitter is GPUParticles3D:
		emitter.process_material = ParticleProcessMaterial.new()
	emitter.lifetime = 1.0
	emitter.amount = 16
	add(label, emitter, offset)


func add_navigation():
	var region = NavigationRegion3D.new()
	region.navigation_mesh = NavigationMesh.new()
	region.navigation_mesh.vertices = [Vector3(-9, 0, -9), Vector3(9, 0, -9), Vector3(9, 0, 9), Vector3(-9, 0, 9)]
	region.navigation_mesh.add_polygon([0, 1, 2, 3])
	add("navigation region", region, Vector3(0, 20, 0))
	things.agent = NavigationAgent3D.new()
	add("walker", Node3D.new(), Vector3(-5, 20, 0)).add_child(things.agent)
	things.agent.target_position = region.position + Vector3(5, 0, 5)


func add_sound():
	var sound = AudioStreamPlayer3D.new()
	sound.stream = AudioStreamGenerator.new()
	sound.doppler_tracking = AudioStreamPlayer3D.DOPPLER_TRACKING_IDLE_STEP
	add("sound", sound, Vector3(3, 0, 0)).play()


func add_bodies():
	var ball = add("flying body", RigidBody3D.new(), Vector3(0, 30, 0))
	ball.gravity_scale = 0
	ball.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	ball.linear_velocity = Vector3(0, 0, 0.5)
	add("static body", StaticBody3D.new(), Vector3(10, 0, 0))
	add("platform", AnimatableBody3D.new(), Vector3(20, 0, 0))
	add("character", CharacterBody3D.new(), Vector3(30, 0, 0))
	add("area", Area3D.new(), Vector3(10, 1, 0))
	for x in [10, 20, 30]:
		add("crate at %d" % x, RigidBody3D.new(), Vector3(x, 1, 0)).can_sleep = false


func places():
	var found = {"camera's focus": focus, "trail": trail[1]}
	found.tree = client.pose_of(client.objects.values()[9]).origin
	for label in things:
		if things[label] is Node3D:
			found[label] = things[label].global_position
		if things[label] is PhysicsBody3D:
			var state = PhysicsServer3D.body_get_state(things[label].get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM)
			found[label + " in the physics server"] = state.origin
	found["agent's target"] = things.agent.target_position
	var above = things["navigation region"].global_position + Vector3(2, 3, 2)
	found["navigation mesh"] = NavigationServer3D.map_get_closest_point(root.world_3d.navigation_map, above)
	for label in found:
		found[label] -= client.player.node.global_position
	return found


## As a smoothed camera does.
func follow():
	focus = focus.lerp(client.to_scene(centre) + Vector3(0, -2, 0), 0.2)
	camera.global_position = camera.global_position.lerp(focus + Vector3(0, 0, 8), 0.2)


func picture():
	await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


## On the left and on the right.
func particle_pixels(image):
	var found = [{}, {}]
	for y in image.get_height():
		for x in image.get_width():
			var colour = image.get_pixel(x, y)
			if colour.r > 0.9 and colour.g < 0.1:
				found[2 * x / image.get_width()][Vector2i(x, y)] = true
	return found


func set_particle_speed(speed):
	things["CPU particles"].speed_scale = speed
	things["GPU particles"].speed_scale = speed


## The player is moved only a few metres, and the radius is crossed only when this says so.
func cross(x):
	client.rebase_radius_m = 0
	await teleport(x, 0)
	await seconds(0.5)
	var before = places()
	var steps = []
	client.rebased.connect(func(step): steps.append([step, places()]), CONNECT_ONE_SHOT)
	client.rebase_radius_m = 2000
	await until(func(): return not steps.is_empty(), "the origin moves")
	expect_equal(steps[0][0], Vector3(-2048, 0, 0), "the step")
	for label in before:
		expect_near(steps[0][1][label], before[label], 0.1 if "flying" in label else 0.005, "at once, the " + label)
	return before


func test_everything_stays_where_it_was_relative_to_the_player():
	var group = add("node", Node3D.new(), Vector3(1, 2, 3))
	add("child", Node3D.new(), Vector3.ONE, group)
	camera.top_level = true
	add("camera", camera, Vector3(0, -2, 8), group)
	add_emitter("CPU particles", CPUParticles3D.new(), Vector3(-3, 0, 0))
	add_emitter("GPU particles", GPUParticles3D.new(), Vector3(3, 0, 0))
	add_bodies()
	add_sound()
	add_navigation()
	var fixed = Node3D.new()
	fixed.add_to_group("terrane_fixed")
	stage.add_child(fixed)
	focus = client.to_scene(centre) + Vector3(0, -2, 0)
	trail = PackedVector3Array([focus, focus + Vector3.ONE])
	client.keep_in_place(self, "focus")
	client.keep_in_place(self, "trail")
	process_frame.connect(follow)
	await frames(10)
	await seconds(2)
	var exits = []
	things.area.body_exited.connect(exits.append)
	set_particle_speed(0)
	var pixels = particle_pixels(await picture()) if draws else []

	var before = await cross(2005)
	for frame in 3 if draws else 0:
		var now = particle_pixels(await picture())
		for side in 2:
			var kept = pixels[side].keys().filter(func(at): return at in now[side]).size()
			expect(
				kept > 100 and kept > 0.95 * pixels[side].size(), "particles on side %d: %d pixels kept" % [side, kept]
			)
	for i in 20:
		await physics_frame
	var after = places()
	for label in before:
		if "flying" not in label:
			expect_near(after[label], before[label], 0.02, "a little later, the " + label)
	expect_near(things["flying body"].linear_velocity, Vector3(0, 0, 0.5), 0.001, "the flying body's velocity")
	expect(exits.is_empty(), "nothing left the area")
	expect(things.sound.playing and things.sound.doppler_tracking != 0, "the sound goes on")
	things.agent.get_next_path_position()
	expect_near(things.agent.get_final_position(), things.agent.target_position, 0.01, "the end of the agent's path")
	expect_equal([stage.position, client.position, fixed.position], [Vector3.ZERO, Vector3.ZERO, Vector3.ZERO], "all")
	expect_near(client.to_scene(centre), things.node.position - Vector3(1, 2, 3), 0.001, "a held position")


func test_emitters_go_on_and_are_their_own_again():
	set_particle_speed(1)
	var is_relayed = func(label): return things[label].get_child_count(true) > 0
	while ["CPU particles", "GPU particles"].any(is_relayed):
		for side in particle_pixels(await picture()) if draws else []:
			expect(side.size() > 50, "each emitter shows particles all along")
		await process_frame
	for side in particle_pixels(await picture()) if draws else []:
		expect(side.size() > 100, "each emitter shows particles afterward")
	for label in ["CPU particles", "GPU particles"]:
		expect(things[label].emitting and not things[label].local_coords, label + " are as they were")
	process_frame.disconnect(follow)

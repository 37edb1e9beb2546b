extends "live_suite.gd"
## The editor's export of placed nodes, and a real server on what it wrote.

const ObjectsFile = preload("res://addons/terrane/editor/objects_file.gd")

var scene = Node3D.new()
var file
var flags


func set_up():
	server = Server.new()
	flags = server.copy_default_world()
	DirAccess.make_dir_absolute(server.path("world/objects"))
	file = server.path("world/objects/village.jsonl")
	root.add_child(scene)


func place(node, node_name, at, parent = scene):
	node.name = node_name
	node.position = at
	parent.add_child(node)
	node.owner = scene
	return node


func saved(packed, file_name):
	ResourceSaver.save(packed, server.path(file_name))
	return load(server.path(file_name))


func export_rows():
	var objects = ObjectsFile.new(scene)
	expect(objects.save(file), "it exports: %s" % objects.mistakes)
	var rows = {}
	for line in FileAccess.get_file_as_string(file).split("\n", false):
		rows[JSON.parse_string(line).name] = JSON.parse_string(line)
	return rows


func test_a_server_places_what_was_exported():
	var mapper = place(TerraneClient.new(), "Client", Vector3.ZERO)
	mapper.scenes[&"chest"] = saved(plain_scene(), "chest.tscn")
	scene.set_meta("terrane_origin", Vector3i(900_000_000, 0, 0))
	var yard = place(Node3D.new(), "Yard", Vector3(100, 0, 0))
	yard.rotation_degrees.y = 90
	var chest = place(mapper.scenes.chest.instantiate(), "MillChest", Vector3(0, 0, 2.1), yard)
	chest.set_meta("terrane_props", {"opened": true})
	chest.set_meta("terrane_on_ground", true)
	var tower = place(Marker3D.new(), "Türmchen \"1\"", Vector3(5, 31.25, -12))
	tower.set_meta("terrane_kind", "tower")
	tower.scale = Vector3.ONE * 1.5
	expect_equal(export_rows().size(), 2, "the count of rows")
	server.start(flags)
	var found = server.admin(["object", chest.get_meta("terrane_name")]).object
	expect_equal([found.kind, found.rot[0], found.props.opened], ["chest", 90.0, true], "the chest")
	expect(absf(found.pos[0] - 900_000_102.1) < 0.001, "it keeps its millimetres far from the origin")
	expect_equal(
		server.admin(["object", tower.get_meta("terrane_name")]).object.pos, [900_000_005.0, 31.25, -12.0], "it"
	)


func test_a_name_outlasts_renaming_moving_saving_and_duplicating():
	var chest = scene.get_node("Yard/MillChest")
	var original = chest.get_meta("terrane_name")
	var twin = place(chest.duplicate(), "Twin", Vector3(7, 0, 0))
	scene.move_child(twin, 0)
	var rows = export_rows()
	expect(rows.size() == 3 and chest.get_meta("terrane_name") == original, "the duplicate gets a name of its own")
	chest.name = "Renamed"
	chest.reparent(scene)
	var packed = PackedScene.new()
	packed.pack(scene)
	scene.free()
	scene = saved(packed, "village.tscn").instantiate()
	root.add_child(scene)
	expect_equal(export_rows(), rows, "the rows")


func test_nodes_inside_instances_are_named_after_them():
	var camp = Node3D.new()
	var crate = Node3D.new()
	crate.name = "Crate"
	crate.set_meta("terrane_kind", "crate")
	camp.add_child(crate)
	crate.owner = camp
	var packed = PackedScene.new()
	packed.pack(camp)
	camp.free()
	packed = saved(packed, "camp.tscn")
	var camps = [place(packed.instantiate(), "North", Vector3.ZERO), place(packed.instantiate(), "South", Vector3.ONE)]
	var rows = export_rows()
	expect(camps.all(func(each): return rows.has(each.get_meta("terrane_name") + "/Crate")), "each camp has its crate")


func test_mistakes_are_listed_by_node_and_leave_the_file_alone():
	var before = FileAccess.get_file_as_string(file)
	scene.get_node("Twin").rotation.x = 0.3
	scene.get_node("Renamed").scale.y = 2
	scene.get_node("Renamed").set_meta("terrane_props", {"at": Vector3.ONE})
	var objects = ObjectsFile.new(scene)
	expect(not objects.save(file) and FileAccess.get_file_as_string(file) == before, "nothing is written")
	expect_equal(
		Array(objects.mistakes).map(func(each): return each.get_slice(":", 0)), ["Twin", "Renamed", "Renamed"], "it"
	)

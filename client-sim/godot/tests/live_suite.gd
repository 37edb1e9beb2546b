extends "suite.gd"
## A suite with a real server and a client on it.

const Server = preload("server.gd")

var server
var client: TerraneClient


func tear_down():
	server.kill()


static func plain_scene():
	var node = MeshInstance3D.new()
	node.mesh = BoxMesh.new()
	var scene = PackedScene.new()
	scene.pack(node)
	node.free()
	return scene


func new_client(parent = root):
	var made = TerraneClient.new()
	made.address = server.address
	for kind in ["player", "chest", "door", "boat", "rock", "grass", "crop"]:
		made.scenes[kind] = plain_scene()
	parent.add_child(made)
	return made


func until_settled():
	await until(func(): return client.is_view_complete() and client._light.is_current(), "the view is complete")


func named(object_name, viewer = client):
	for object in viewer.objects.values():
		if object.name == object_name:
			return object
	return null


func teleport(x, z, y = "ground"):
	server.admin(["teleport", client.player.name, x, y, z])
	var place = TerranePosition.from_metres(x, 0, z)
	await until(func(): return _is_at(place), "the player is teleported")


func _is_at(place):
	return client.player != null and client.player.position.x == place.x and client.player.position.z == place.z


## Stops when it is there, or when the ticks are up.
func walk_to(x, z, ticks = 400):
	var end_tick = client._session.time.tick + ticks
	while client._session.time.tick < end_tick:
		var way = TerranePosition.from_metres(x, 0, z).minus(client._session.path.body().position) * Vector3(1, 0, 1)
		if way.length() < 0.05:
			break
		client.walk = way * 4
		await process_frame
	client.walk = Vector3.ZERO
	await seconds(0.3)

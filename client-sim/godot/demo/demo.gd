extends Node3D
## A small game on the default world. It takes `-- --server=HOST:PORT`, and `--account=NAME` or `--token=TOKEN`.

const Camera := preload("camera.gd")
const Deeds := preload("deeds.gd")
const Hud := preload("hud.gd")
const Kinds := preload("kinds.gd")

const FULL_SPEED_M_PER_S := 100.0  # The server cuts it to what the player, or its boat, can do.
const JUMP_M := 50_000.0

@onready var client: TerraneClient = $Client
@onready var camera: Camera = $Camera
@onready var deeds: Deeds = $Deeds
@onready var hud: Hud = $Hud


func _ready() -> void:
	client.scenes = Kinds.scenes()
	client.event_received.connect(_on_event)
	client.object_entered.connect(_on_object_entered)
	deeds.told.connect(hud.tell)
	client.address = _option("server", client.address)
	if _option("token", "").is_empty():
		client.join(_option("account", "wanderer"))
	else:
		client.join_with_token(_option("token", ""))


func _process(delta: float) -> void:
	var way := Vector3(_axis(KEY_A, KEY_D), 0, _axis(KEY_W, KEY_S)).rotated(Vector3.UP, camera.yaw).normalized()
	client.walk = way * FULL_SPEED_M_PER_S
	if way != Vector3.ZERO:
		client.facing = lerp_angle(client.facing, atan2(-way.x, -way.z), 1 - exp(-12 * delta))
	camera.yaw -= _axis(KEY_LEFT, KEY_RIGHT) * delta * camera.fov / 30


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	match event.physical_keycode:
		KEY_ESCAPE:
			Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
		KEY_F1:
			hud.visible = not hud.visible
		KEY_L:
			client.show_levels = not client.show_levels
		KEY_Z:
			camera.uses_spyglass = not camera.uses_spyglass
		var key when client.player != null:
			_play(key)


func _play(key: Key) -> void:
	match key:
		KEY_SPACE:
			client.jump()
		KEY_E:
			deeds.use()
		KEY_1, KEY_2, KEY_3:
			deeds.build(["crop", "tower", "house"][key - KEY_1])
		KEY_G:
			deeds.greet()
		KEY_T:
			deeds.look_at_tower()
		KEY_B:
			deeds.travel(TerranePosition.from_metres(657, 0, -343))
		KEY_J:
			deeds.travel(client.player.position.moved(Vector3(0, 0, -JUMP_M).rotated(Vector3.UP, camera.yaw)))
		KEY_H:
			deeds.travel(TerranePosition.new())


static func _option(option: String, otherwise: String) -> String:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % option):
			return argument.split("=", true, 1)[1]
	return otherwise


static func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))


func _on_event(event: String, data: Variant) -> void:
	if event == "chat":
		hud.tell("%s: %s" % [data.from, data.text])
	elif event == "announce":
		hud.tell(data.text)


func _on_object_entered(object: TerraneObject) -> void:
	if object == client.player:
		object.node.get_node("Name").hide()


func _on_refresh_timeout() -> void:
	hud.prompt.text = ""
	if client.state != TerraneClient.State.PLAYING or client.player == null:
		var doing: String = ["Not connected to", "Connecting to", "Joining", "Reconnecting to"][client.state]
		hud.status.text = "%s %s\n%s" % [doing, client.address, client.reason_text]
		return
	var at := client.player.position.minus(TerranePosition.new())
	hud.status.text = "%s at %d, %d%s" % [client.player.name, at.x, at.z, "" if client.is_view_complete() else "  ..."]
	if client.show_levels:
		hud.status.text += "\nLevel 0 is red, 1 yellow and 2 blue. Zoom out to see them all."
	var stacks: Array = client.player.prop(&"inventory") if client.player.prop(&"inventory") != null else []
	hud.pack.text = "\n".join(stacks.map(func(stack: Dictionary) -> String: return "%d %s" % [stack.count, stack.kind]))
	var target := deeds.target()
	if target != null:
		hud.prompt.text = "E  " + deeds.use_of(target)[1]

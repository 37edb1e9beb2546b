extends Camera3D
## Orbits the player, smoothly, and stays out of hills and walls.

const EYE := Vector3(0, 1.7, 0)
const LOOK_SPEED := 0.003
const WIDE_DEGREES := 60.0
const SPYGLASS_DEGREES := 6.0

@export var client: TerraneClient

var yaw := -2.0
var pitch := -0.2
var distance_m := 7.0
var uses_spyglass := false

var _focus: Vector3
var _arm_m := 0.0


func _ready() -> void:
	client.keep_in_place(self, &"_focus")


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn: Vector2 = event.screen_relative * LOOK_SPEED * fov / WIDE_DEGREES
		yaw -= turn.x
		pitch = clampf(pitch - turn.y, -1.4, 1.0)
	elif event is InputEventMouseButton and event.pressed:
		match event.button_index:
			MOUSE_BUTTON_LEFT:
				Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
			MOUSE_BUTTON_WHEEL_UP:
				distance_m = maxf(distance_m / 1.2, 2)
			MOUSE_BUTTON_WHEEL_DOWN:
				distance_m = minf(distance_m * 1.2, 1500)


func _process(delta: float) -> void:
	if client.player == null:
		return
	var head := client.pose_of(client.player).origin + EYE
	var easing := 1 - exp(-10 * delta)
	_focus = head if _focus.distance_to(head) > 50 else _focus.lerp(head, easing)
	rotation = Vector3(pitch, yaw, 0)
	_arm_m = minf(lerpf(_arm_m, distance_m, easing), _room_m())
	position = _focus + basis.z * _arm_m
	if uses_spyglass:
		position = _focus + Vector3.UP * 16  # Over the treetops.
	fov = lerpf(fov, SPYGLASS_DEGREES if uses_spyglass else WIDE_DEGREES, easing)
	near = clampf(position.distance_to(head) / 20, 0.1, 10)  # A far-off camera needs the depth buffer's precision.


func face(point: Vector3) -> void:
	var angles := Basis.looking_at(point - position).get_euler()
	pitch = angles.x
	yaw = angles.y


func _room_m() -> float:
	var ray := PhysicsRayQueryParameters3D.create(_focus, _focus + basis.z * (distance_m + 0.4))
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	return distance_m if hit.is_empty() else maxf(_focus.distance_to(hit.position) - 0.4, 0.2)

extends Node3D
## A player, a merchant or an enemy, whose limbs swing as it walks.

const Models := preload("models.gd")

const COATS: Dictionary[StringName, Color] = {&"merchant": Color("7a4fa0"), &"enemy": Color("8f2525")}

var _body: MeshInstance3D
var _limbs: Array[MeshInstance3D]
var _last: Vector3
var _stride := 0.0
var _swing := 0.0
var _is_riding := false


func _process(delta: float) -> void:
	var step_m := (position - _last).length()
	_last = position
	if step_m < 5 and not _is_riding:  # More is a teleport or a rebase.
		_stride += step_m * 2.2
		_swing = lerpf(_swing, minf(step_m / delta / 5, 1.0) * 0.8, 1 - exp(-12 * delta))
	for i in _limbs.size():
		_limbs[i].rotation.x = 0.0 if _is_riding else sin(_stride + (PI if i == 1 or i == 2 else 0.0)) * _swing


func _terrane_update(object: TerraneObject) -> void:
	if _limbs.is_empty():
		_dress(object)
	_is_riding = object.parent_id != 0
	_body.visible = object.prop(&"alive") != false


func _dress(object: TerraneObject) -> void:
	var coat: Color = COATS.get(object.kind, Color.from_hsv(object.name.hash() * 37 % 100 / 100.0, 0.55, 0.62))
	_body = MeshInstance3D.new()
	_body.mesh = Models.make(Models.torso.bind(coat))
	add_child(_body)
	for i in 4:
		var limb := MeshInstance3D.new()
		limb.mesh = Models.make(Models.limb.bind(0.8, Models.SLATE) if i < 2 else Models.limb.bind(0.58, coat))
		limb.position = (Vector3(0.11, 0.8, 0) if i < 2 else Vector3(0.29, 1.35, 0)) * Vector3(1 - i % 2 * 2, 1, 1)
		_body.add_child(limb)
		_limbs.append(limb)
	if object.kind == &"player":
		var label := Label3D.new()
		label.name = "Name"
		label.text = object.name
		label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
		label.pixel_size = 0.006
		label.position.y = 2.15
		add_child(label)

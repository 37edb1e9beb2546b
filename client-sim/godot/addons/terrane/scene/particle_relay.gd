extends Node
## Carries an emitter's world-space particles over a rebase.
##
## Godot has no way to move particles that are in flight. So they live out their time in the old coordinates, and are
## only drawn shifted, while a copy of the emitter emits in its place. Then the emitter takes over again.

const ParticleRelay := preload("particle_relay.gd")

## Where a CPU emitter, which cannot be silenced without the game's noticing, emits meanwhile.
const OUT_OF_SIGHT := Vector3(0, -1e6, 0)
const NOT_COPIED: Array[String] = ["script", "transform", "top_level", "visible", "preprocess", "sub_emitter"]
const MUTED: Dictionary[StringName, Variant] = {
	&"local_coords": true,
	&"emission_shape": CPUParticles3D.EMISSION_SHAPE_POINTS,
	&"emission_points": [OUT_OF_SIGHT],
}

var _emitter: GeometryInstance3D
var _copy: GeometryInstance3D
var _offset: Vector3
var _age_s := 0.0
var _is_relieving := true
var _was_emitting: bool
var _kept: Dictionary[StringName, Variant]


## Call it once the emitter has been moved by [param step].
static func begin(emitter: GeometryInstance3D, step: Vector3) -> void:
	for child in emitter.get_children(true):
		if child is ParticleRelay and child._is_relieving:
			return
	var relay := new()
	relay._emitter = emitter
	relay._offset = step
	emitter.add_child(relay, false, INTERNAL_MODE_BACK)


func _ready() -> void:
	_copy = ClassDB.instantiate(_emitter.get_class())
	for property in _emitter.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name not in NOT_COPIED:
			_copy.set(property.name, _emitter.get(property.name))
	_was_emitting = _emitter.emitting
	_copy.emitting = _emits_steadily()
	_emitter.add_child.call_deferred(_copy, false, INTERNAL_MODE_BACK)
	if _emitter is CPUParticles3D:
		for property in MUTED:
			_kept[property] = _emitter.get(property)
			_emitter.set(property, MUTED[property])
	_set_relieved(true)


func _enter_tree() -> void:
	RenderingServer.frame_pre_draw.connect(_before_drawing)


func _exit_tree() -> void:
	RenderingServer.frame_pre_draw.disconnect(_before_drawing)


func _process(delta: float) -> void:
	_age_s += delta * _emitter.speed_scale
	_copy.speed_scale = _emitter.speed_scale
	if _is_relieving and _emitter.emitting != _was_emitting:
		_was_emitting = _emitter.emitting
		_copy.emitting = _was_emitting
	if _is_relieving and _age_s > _emitter.lifetime:
		_is_relieving = false
		_copy.emitting = false
		for property in _kept:
			_emitter.set(property, _kept[property])
		_set_relieved(false)
	elif _age_s > 2 * _emitter.lifetime:
		_copy.queue_free()
		queue_free()


## Another rebase has come before the last one's particles are gone.
func follow(step: Vector3) -> void:
	_offset += step


func _set_relieved(is_relieved: bool) -> void:
	RenderingServer.instance_set_ignore_culling(_emitter.get_instance(), is_relieved)
	RenderingServer.instance_set_transform(_emitter.get_instance(), _emitter.global_transform)
	if _emitter is GPUParticles3D:
		RenderingServer.particles_set_use_local_coordinates(_emitter.get_base(), is_relieved)
		RenderingServer.particles_set_emitting(_emitter.get_base(), not is_relieved and _emits_steadily())


func _emits_steadily() -> bool:
	return _emitter.emitting and not _emitter.one_shot


## The emitter's node sets both of these whenever the game changes it.
func _before_drawing() -> void:
	if _is_relieving:
		RenderingServer.instance_set_transform(_emitter.get_instance(), Transform3D(Basis.IDENTITY, _offset))
		if _emitter is GPUParticles3D:
			RenderingServer.particles_set_emitting(_emitter.get_base(), false)

## One of the world's kinds, as its welcome declares it.

const FarShape := preload("../wire/far_shape.gd")
const Kind := preload("kind.gd")
const Message := preload("../wire/message.gd")

var name: StringName
var far_shape: FarShape
## Its objects are in the way of bodies, unless they have a parent.
var blocks := false

var _props: Dictionary[StringName, Dictionary]
var _selector: StringName  # The prop that chooses among the lists of shapes.
var _shape_lists: Array


## Null if it is malformed.
static func decode(declared: Variant) -> Kind:
	if not Message.has_keys(declared, ["name", "props"], "ta") or not declared.props.all(_is_prop):
		return null
	var kind := new()
	kind.name = declared.name
	var colliders: Variant = declared.get("colliders", [false, null, []])
	if not Message.has_form(colliders, "fva") or not colliders[2].all(_is_shape_list):
		return null
	kind.blocks = colliders[0]
	kind._shape_lists = colliders[2]
	for prop: Dictionary in declared.props:
		kind._props[prop.name] = prop
		if is_same(prop.number, colliders[1]):
			kind._selector = prop.name
	if declared.get("far") is PackedByteArray:
		kind.far_shape = FarShape.decode(declared.far)
		return kind if kind.far_shape != null else null
	return kind


## [param given] is an object's props, as in its row.
func prop_value(prop_name: StringName, given: Array, now_us: int) -> Variant:
	var prop: Dictionary = _props.get(prop_name, {})
	if prop.is_empty():
		return null
	for entry: Array in given:
		if entry[0] == prop.number:
			var since_us: int = entry[2] if entry.size() > 2 else 0
			return _after(entry[1], prop.rate, now_us - since_us) if prop.has("rate") else entry[1]
	return null if prop.get("restricted") else prop.get("initial")


func shapes(given: Array) -> Array:
	var value: Variant = prop_value(_selector, given, 0)
	var otherwise := []
	for list: Array in _shape_lists:
		if is_same(list[0], value):
			return list[1]
		if list[0] == null:
			otherwise = list[1]
	return otherwise


static func _is_prop(prop: Variant) -> bool:
	return Message.has_keys(prop, ["name", "number"], "ti") and Message.has_form(prop.get("rate", [0, 1, 0, 0]), "vivv")


static func _is_shape_list(list: Variant) -> bool:
	return Message.has_form(list, "va") and list[1].all(Message.has_form.bind("iiiiiiii"))


## [param rate] is a step, its period, and the least and the most that it leads to.
static func _after(value: Variant, rate: Array, elapsed_us: int) -> Variant:
	if elapsed_us <= 0:
		return value
	if value is float:
		return clampf(value + rate[0] * (float(elapsed_us) / rate[1]), minf(rate[2], value), maxf(rate[3], value))
	var periods: int = elapsed_us / rate[1]
	var end: int = maxi(rate[3], value) if rate[0] > 0 else mini(rate[2], value)
	# Floats see that it is far past its end, where the integers would overflow.
	if absf(float(periods) * rate[0]) > 1.5 * absf(float(end) - value) + 4096:
		return end
	return mini(value + periods * rate[0], end) if rate[0] > 0 else maxi(value + periods * rate[0], end)

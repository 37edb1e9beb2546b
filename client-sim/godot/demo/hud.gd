extends CanvasLayer
## The texts over the picture.

const KEYS := """WASD  walk      Space  jump      Click  look around      Wheel  zoom
E  use      1  plant      2  build a tower      3  build a house      G  greet
T  see the last tower from afar      Z  spyglass      B  to the boat
J  jump 50 km      H  home      L  levels of detail      F1  hide this"""
const GROWTH_BY_ALIGNMENT: Array[Control.GrowDirection] = [
	Control.GROW_DIRECTION_END, Control.GROW_DIRECTION_BOTH, Control.GROW_DIRECTION_BEGIN
]
const NEWS_LINES := 4
const NEWS_S := 6.0

var status := _label(Control.PRESET_TOP_LEFT, HORIZONTAL_ALIGNMENT_LEFT, 16)
var pack := _label(Control.PRESET_TOP_RIGHT, HORIZONTAL_ALIGNMENT_RIGHT, 16)
var prompt := _label(Control.PRESET_CENTER_BOTTOM, HORIZONTAL_ALIGNMENT_CENTER, 22, 130)

var _news := _label(Control.PRESET_CENTER_TOP, HORIZONTAL_ALIGNMENT_CENTER, 20, 70)
var _lines: Array[String]


func _init() -> void:
	_label(Control.PRESET_BOTTOM_LEFT, HORIZONTAL_ALIGNMENT_LEFT, 14).text = KEYS


func tell(line: String) -> void:
	_lines.append(line)
	_news.text = "\n".join(_lines.slice(-NEWS_LINES))
	await get_tree().create_timer(NEWS_S).timeout
	_lines.pop_front()
	_news.text = "\n".join(_lines.slice(-NEWS_LINES))


func _label(corner: Control.LayoutPreset, alignment: HorizontalAlignment, size: int, margin: int = 14) -> Label:
	var label := Label.new()
	label.horizontal_alignment = alignment
	label.label_settings = LabelSettings.new()
	label.label_settings.font_size = size
	label.label_settings.outline_size = 6
	label.label_settings.outline_color = Color(0.05, 0.08, 0.1, 0.7)
	add_child(label)
	label.set_anchors_and_offsets_preset(corner, Control.PRESET_MODE_MINSIZE, margin)
	label.grow_horizontal = GROWTH_BY_ALIGNMENT[alignment]
	label.grow_vertical = Control.GROW_DIRECTION_BEGIN if label.anchor_top == 1 else Control.GROW_DIRECTION_END
	return label

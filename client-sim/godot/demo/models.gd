## The meshes of the default world's kinds. Their sizes are those of the colliders in its world.lua.

const Clay := preload("clay.gd")

const BARK := Color("5b4330")
const WOOD := Color("9a7044")
const DARK_WOOD := Color("5e4028")
const STONE := Color("a8a49a")
const DARK_STONE := Color("84817a")
const PLASTER := Color("d9cbb0")
const TILES := Color("a2492f")
const SLATE := Color("44536b")
const GLASS := Color("2e3d4f")
const GOLD := Color("e0b040")
const LINEN := Color("efe6d2")
const SKIN := Color("e2b48c")


## [param model] names one of the functions below.
static func make(model: Callable) -> ArrayMesh:
	var clay := Clay.new()
	model.call(clay)
	return clay.finish()


static func tree(clay: Clay) -> void:
	clay.cone(Vector3(0, -1, 0), 4, Vector2(0.34, 0.2), 5, BARK)
	clay.cone(Vector3(0, 2, 0), 3.2, Vector2(2.3, 0), 7, Color("2c5a34"))
	clay.cone(Vector3(0, 3.7, 0), 2.9, Vector2(1.8, 0), 6, Color("326338"))
	clay.cone(Vector3(0, 5.4, 0), 3.1, Vector2(1.25, 0), 5, Color("3b7140"))


static func rock(clay: Clay) -> void:
	clay.lump(Vector3(0, 0.2, 0), Vector3(1.3, 1.2, 1.1), DARK_STONE)
	clay.lump(Vector3(0.45, 0, 0.3), Vector3(0.7, 0.6, 0.7), STONE)


static func grass(clay: Clay) -> void:
	for blade in 9:
		var turn := Basis(Vector3.UP, blade * 2.4)
		var root := turn * Vector3(0.05 + blade * 0.035, -0.1, 0)
		var tip := root + turn * Vector3(0.15, 0.45 + blade % 3 * 0.12, 0)
		var side := turn * Vector3(0, 0, 0.05)
		var colour := Color("86ad4e") if blade % 4 else Color("e3d87a")
		clay.triangle(root - side, root + side, tip, colour)
		clay.triangle(root + side, root - side, tip, colour)


static func crop(clay: Clay) -> void:
	for stalk in 7:
		var root := Vector3(0.14 * sqrt(stalk), -0.1, 0).rotated(Vector3.UP, stalk * 2.4)
		clay.cone(root, 0.9, Vector2(0.03, 0.015), 4, Color("8fae3f"))
		clay.cone(root + Vector3.UP * 0.85, 0.35, Vector2(0.07, 0.02), 4, GOLD)


static func soil(clay: Clay) -> void:
	clay.cone(Vector3(0, -0.2, 0), 0.28, Vector2(0.8, 0.5), 7, BARK)


static func crate(clay: Clay) -> void:
	clay.box(Vector3(-0.47, -0.2, -0.47), Vector3(0.47, 0.97, 0.47), WOOD)
	for corner in 4:
		var at := Vector3(0.45, 0, 0.45).rotated(Vector3.UP, corner * PI / 2)
		clay.box(at + Vector3(-0.06, -0.2, -0.06), at + Vector3(0.06, 1, 0.06), DARK_WOOD)


static func chest(clay: Clay) -> void:
	clay.box(Vector3(-0.5, -0.2, -0.3), Vector3(0.5, 0.45, 0.3), DARK_WOOD)
	clay.box(Vector3(-0.42, 0.4, -0.22), Vector3(0.42, 0.46, 0.22), GOLD)


## Its hinge is at the origin.
static func lid(clay: Clay) -> void:
	clay.box(Vector3(-0.52, 0, -0.62), Vector3(0.52, 0.24, 0.02), WOOD)
	for x: float in [-0.35, 0.0, 0.35]:
		clay.box(Vector3(x - 0.04, -0.02, -0.64), Vector3(x + 0.04, 0.26, 0.04), GOLD)


## Its hinge is at the origin.
static func door(clay: Clay) -> void:
	clay.box(Vector3(0, -2, -0.06), Vector3(1.6, 2.8, 0.06), DARK_WOOD)
	clay.box(Vector3(1.3, 1, -0.12), Vector3(1.42, 1.12, 0.12), GOLD)


static func wall(clay: Clay) -> void:
	for post in 8:
		var base := Vector3(post * 0.5 - 1.75, -1, 0)
		clay.cone(base, 3.7, Vector2(0.27, 0.27), 5, WOOD if post % 2 else Color("8a6b45"))
		clay.cone(base + Vector3.UP * 3.7, 0.4, Vector2(0.27, 0), 5, WOOD)


static func tower(clay: Clay) -> void:
	clay.cone(Vector3(0, -2, 0), 3.2, Vector2(2.9, 2.6), 10, DARK_STONE)
	clay.cone(Vector3(0, 1.2, 0), 11, Vector2(2.5, 2.3), 10, STONE)
	clay.cone(Vector3(0, 11.4, 0), 1, Vector2(2.3, 2.8), 10, DARK_STONE)
	clay.cone(Vector3(0, 12.4, 0), 1.6, Vector2(2.8, 2.8), 10, STONE)
	clay.cone(Vector3(0, 14, 0), 5, Vector2(3.3, 0), 10, SLATE)
	clay.cone(Vector3(0, 18.5, 0), 2.5, Vector2(0.06, 0.04), 4, DARK_WOOD)
	clay.box(Vector3(0, 20, -0.02), Vector3(1.6, 20.9, 0.02), TILES)
	for y: float in [4.0, 8.5]:
		clay.box(Vector3(-0.25, y, -2.48), Vector3(0.25, y + 1.3, 2.48), GLASS)
		clay.box(Vector3(-2.4, y + 1.5, -0.25), Vector3(2.4, y + 2.8, 0.25), GLASS)


static func house_walls(clay: Clay) -> void:
	clay.box(Vector3(-3.5, -2, -4), Vector3(-0.8, 6, -3.7), PLASTER)
	clay.box(Vector3(0.8, -2, -4), Vector3(3.5, 6, -3.7), PLASTER)
	clay.box(Vector3(-0.8, 2.8, -4), Vector3(0.8, 6, -3.7), PLASTER)
	clay.box(Vector3(-3.5, -2, -3.7), Vector3(-3.2, 6, 3.7), PLASTER)
	clay.box(Vector3(3.2, -2, -3.7), Vector3(3.5, 6, 3.7), PLASTER)
	clay.box(Vector3(-3.5, -2, 3.7), Vector3(3.5, 6, 4), PLASTER)
	clay.box(Vector3(1.4, 2.8, -3.7), Vector3(3.2, 3, -1.3), WOOD)
	clay.box(Vector3(-3.2, 2.8, -3.7), Vector3(1.4, 3, 3.7), WOOD)
	clay.box(Vector3(-3.2, 5.8, -3.7), Vector3(3.2, 6, 3.7), WOOD)


static func house(clay: Clay) -> void:
	house_walls(clay)
	clay.prism(Transform3D(Basis(Vector3.UP, PI / 2), Vector3(2.3, -1, 1.2)), Vector3(5, 4, 1.8), WOOD, 1.0)
	clay.prism(Transform3D(Basis.IDENTITY, Vector3(0, 6, 0)), Vector3(7.8, 2.5, 8.6), TILES)
	clay.prism(Transform3D(Basis.IDENTITY, Vector3(0, 6.01, 0)), Vector3(6.6, 2.1, 8.64), PLASTER)
	clay.box(Vector3(1.4, 6.5, 1.5), Vector3(2.2, 9, 2.3), DARK_STONE)
	for side: float in [-1.0, 1.0]:
		clay.box(Vector3(side * 3.4, 2.8, -4), Vector3(side * 3.56, 3.1, 4), DARK_WOOD)
		clay.box(Vector3(-3.5, 2.81, side * 3.9), Vector3(3.5, 3.1, side * 4.06), DARK_WOOD)
		for end: float in [-1.0, 1.0]:
			clay.box(Vector3(side * 3.3, -2, end * 3.8), Vector3(side * 3.58, 6, end * 4.08), DARK_WOOD)
			for y: float in [1.1, 3.9]:
				clay.box(Vector3(side * 3.17, y, end * 1.3), Vector3(side * 3.53, y + 1.1, end * 2.3), GLASS)
				clay.box(Vector3(side * 1.6, y, end * 3.67), Vector3(side * 2.5, y + 1.1, end * 4.03), GLASS)


static func boat(clay: Clay) -> void:
	var hull := CylinderMesh.new()
	hull.bottom_radius = 0.65
	hull.top_radius = 1
	hull.height = 0.6
	hull.radial_segments = 8
	clay.add(hull, Transform3D(Basis.from_scale(Vector3(0.95, 1, 2)), Vector3(0, 0.2, 0)), DARK_WOOD)
	clay.add(hull, Transform3D(Basis.from_scale(Vector3(0.8, 0.1, 1.75)), Vector3(0, 0.49, 0)), WOOD)
	clay.cone(Vector3(0, 0.4, -1.2), 4.2, Vector2(0.07, 0.04), 5, DARK_WOOD)
	clay.prism(Transform3D(Basis(Vector3.UP, -1.0), Vector3(0.55, 1.5, -0.35)), Vector3(2, 3, 0.03), LINEN, 0.0)


static func camp(clay: Clay) -> void:
	clay.prism(Transform3D(Basis.IDENTITY, Vector3(0, -0.3, 0)), Vector3(3.6, 2.5, 3.5), Color("b9a27a"))
	clay.prism(Transform3D(Basis.IDENTITY, Vector3(0, -0.3, 0)), Vector3(1.3, 1.9, 3.54), BARK)
	clay.cone(Vector3(0, 0, -3.5), 0.8, Vector2(0.4, 0), 5, Color("f08a2c"))


static func furnace(clay: Clay) -> void:
	clay.cone(Vector3(0, -0.2, 0), 1.6, Vector2(0.7, 0.4), 6, DARK_STONE)
	clay.box(Vector3(-0.2, 0.2, -0.62), Vector3(0.2, 0.55, 0), Color("f08a2c"))


static func claim(clay: Clay) -> void:
	clay.cone(Vector3(0, -0.2, 0), 2.6, Vector2(0.05, 0.04), 4, DARK_WOOD)
	clay.box(Vector3(0, 1.7, -0.02), Vector3(0.9, 2.3, 0.02), GOLD)


static func sack(clay: Clay) -> void:
	clay.lump(Vector3(0, 0.15, 0), Vector3(0.8, 0.6, 0.6), Color("b9a27a"))


static func beast(clay: Clay, size: float, coat: Color) -> void:
	clay.box(Vector3(-0.18, 0.45, -0.45) * size, Vector3(0.18, 0.82, 0.5) * size, coat)
	clay.box(Vector3(-0.14, 0.7, -0.7) * size, Vector3(0.14, 0.98, -0.4) * size, coat)
	clay.box(Vector3(-0.07, 0.72, -0.88) * size, Vector3(0.07, 0.85, -0.7) * size, coat.darkened(0.4))
	clay.box(Vector3(-0.05, 0.62, 0.5) * size, Vector3(0.05, 0.74, 0.9) * size, coat.lightened(0.2))
	for leg in 4:
		var foot := Vector3(0.12 if leg % 2 else -0.12, 0, 0.4 if leg / 2 else -0.35)
		clay.cone(foot * size, 0.5 * size, Vector2(0.05, 0.08) * size, 4, coat.darkened(0.2))


static func torso(clay: Clay, coat: Color) -> void:
	clay.cone(Vector3(0, 0.7, 0), 0.7, Vector2(0.29, 0.21), 7, coat)
	clay.lump(Vector3(0, 1.56, 0), Vector3(0.34, 0.38, 0.34), SKIN)
	clay.cone(Vector3(0, 1.64, 0), 0.04, Vector2(0.32, 0.3), 8, DARK_WOOD)
	clay.cone(Vector3(0, 1.66, 0), 0.2, Vector2(0.19, 0.11), 8, DARK_WOOD)
	clay.box(Vector3(-0.17, 0.95, 0.18), Vector3(0.17, 1.35, 0.38), WOOD)


## It hangs from the origin.
static func limb(clay: Clay, length: float, colour: Color) -> void:
	clay.cone(Vector3(0, -length, 0), length, Vector2(0.065, 0.09), 5, colour)

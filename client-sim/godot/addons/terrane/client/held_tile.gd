## What has come of one tile. Its ground and its objects travel on different channels.

const Far := preload("../wire/far.gd")
const Ground := preload("../wire/ground.gd")
const Obstacles := preload("../mover/obstacles.gd")
const Trail := preload("trail.gd")

enum Objects { ABSENT, ARRIVING, COMPLETE }

var ground: Ground
## It outlasts [member ground] until the objects are dropped too.
var shown_ground: Ground
var is_shown := false
## How many more times the ground was dropped than the objects.
var drops_ahead := 0
var state := Objects.ABSENT
var far: Far
var objects: Dictionary[int, TerraneObject]
var slots: Dictionary[int, Trail]
## Made when a body first comes near.
var obstacles: Obstacles

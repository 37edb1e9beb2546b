---@meta
-- What world.lua and kinds/*.lua can call, for editors that use the Lua language server. It is never run.
-- Lengths are metres, times seconds and angles degrees. docs/world-file.md gives the limits.

---@class terrane.World
---@field name? string
---@field seed? integer Chooses the generated ground and objects. Default 0.
---@field spawn? { x: number?, z: number? } Where a new player starts.
---@field radii? [integer, integer, integer] How far each level of detail reaches. Default { 300, 1500, 8000 }.
---@field far_budget? integer The most objects in a far tile; past it the smallest go first. Default 4096.
---@field bounds? { min_x: number?, min_z: number?, max_x: number?, max_z: number? }
---@field sea_level? number By default, nothing is scattered below it.
---@field time_runs_while_down? boolean
---@field objects_per_account? integer The most that one player's actions can have standing. Default 10000.
---@field zones? table<string, { min_x: integer?, min_z: integer?, max_x: integer?, max_z: integer? }> For a cluster.

---@class terrane.Noise
---@field size integer The width of its features.
---@field name? string Noises of one name and size are the same noise.
---@field octaves? integer Each further one adds detail of half the size and half the strength.

---@class terrane.Mask: terrane.Noise
---@field above? number It passes where the noise, mostly from -1 to 1, is above this.
---@field below? number
---@field fade? number Over how much of the noise it goes from nothing to full. Default 0.1.

---@class terrane.Layer: terrane.Noise
---@field amplitude number About the most that it raises or lowers the ground.
---@field ridged? boolean Sharp crests in place of round hills.
---@field mask? terrane.Mask

---@class terrane.Terrain
---@field height? number The ground before any layer.
---@field layers? terrane.Layer[]

---@class terrane.PropDeclaration
---@field type "flag"|"integer"|"number"|"text"|"id"|"list"|"map"
---@field initial? any
---@field min? number
---@field max? number
---@field max_count? integer Bytes of a text, or entries of a list or map.
---@field ephemeral? boolean Never stored.
---@field indexed? boolean Rules can find objects by its value.
---@field items? boolean It holds items, which a revert counts and moves back.
---@field seen_by? "all"|"server"|"self"|string Or an id or list prop that holds the players who see it.
---@field rate? { step: number, every: number } It changes by `step` in each `every`, between min and max.
---@field reset_after? number It returns to its base value this long after being set.
---@field was? string|string[] Its former names. What is stored under them becomes this prop.

---@class terrane.Route
---@field stops { x: number?, z: number?, wait: number? }[] Counted from the traveller's home.
---@field speed? number Metres a second. Default 1.5.

---A string names the number, integer or flag prop that gives the value.
---@class terrane.Body
---@field speed? number|string Metres a second. Default 5.
---@field swim_speed? number|string Default 2.5. With 0 it sinks.
---@field jump? number|string The speed at take-off.
---@field gravity? number|string
---@field radius? number|string Default 0.4.
---@field height? number|string Default 1.8.
---@field step? number|string The highest ledge that it walks up. Default 0.5.
---@field draft? number|string How deep its underside lies when it floats.
---@field slope? number|string The steepest that it walks up. Default 50 degrees.
---@field flying? boolean|string
---@field stored? boolean Whether its steps are stored.

---@class terrane.Collider
---@field shape "box"|"cylinder"|"wedge"|"cutout" A wedge rises toward -z. A cutout removes the ground.
---@field size? { x: number, y: number, z: number } Of all but a cylinder.
---@field radius? number Of a cylinder.
---@field height? number Of a cylinder.
---@field at? { x: number?, y: number?, z: number? } The middle of its underside.
---@field yaw? number

---@class terrane.ColliderChoice
---@field by string A flag, integer or text prop, whose value chooses the list.
---@field [boolean|integer|string] terrane.Collider[]

---@class terrane.FarShape
---@field shape "box"|"cone"|"cylinder"|"roof" A roof's ridge runs along z.
---@field size? { x: number, y: number, z: number } Of a box or a roof.
---@field radius? number Of a cone or a cylinder.
---@field height? number Of a cone or a cylinder.
---@field sides? integer Of a cone or a cylinder: 3 to 16. Default 6.
---@field at? { x: number?, y: number?, z: number? } The middle of its underside.
---@field yaw? number
---@field colour? string "#rrggbb".

---@class terrane.Far
---@field shapes? (terrane.FarShape|terrane.Collider)[]
---@field mesh? string A Wavefront OBJ file in the world folder, such as "meshes/mill.obj".
---@field colour? string "#rrggbb", for what has none of its own.
---@field level? 1|2 The furthest level of detail that shows it. Default 1; 2 makes it a landmark.
---@field scattered? boolean False to show only those that are built or placed.
---@field cover? "forest"|"settlement" How it tints the ground at level 2.
---@field cover_count? integer How many in a square of 64 m do that. Default 8 for forest, 2 for settlement.

---@class terrane.KindDeclaration
---@field props? table<string, terrane.PropDeclaration>
---@field lifetime? number One that is spawned goes after this long.
---@field body? terrane.Body Makes it move as a character. A player always has one.
---@field colliders? terrane.Collider[]|terrane.ColliderChoice
---@field think? number Seconds between calls of on_think, a multiple of 0.05.
---@field area? number Rules hear of players who enter and leave this radius.
---@field route? terrane.Route Makes it a traveller.
---@field far? terrane.Far How it looks from afar. Not with a body or a route.
---@field was? string|string[] Its former names. What is stored under them becomes this kind.

---@class terrane.GroundLimits
---@field min_height? number Default: the sea level.
---@field max_height? number
---@field max_slope? number

---@class terrane.Site: terrane.GroundLimits
---@field name string
---@field chance number The share of 128 m columns that have one, from 0 to 1.
---@field radius? number Default 60, which is also the most.

---@class terrane.Scatter: terrane.GroundLimits
---@field kind string
---@field slots [integer, integer] Its first and last slot, from 0 to 16383. No other rule may share one.
---@field density? number Objects in a column, a site or a district, on average. Default: one for each slot.
---@field mask? terrane.Mask
---@field scale? number|[number, number]
---@field props? table<string, any>
---@field site? terrane.Site Scatter only there, in a ring, facing the centre.
---@field distance? number|[number, number] From the site's centre.
---@field avoid? terrane.Site[]
---@field keep_clear? number How far to stay from placed objects.

---@class terrane.Placement
---@field kind string
---@field x number
---@field z number
---@field y? number|"ground" Default "ground".
---@field yaw? number 0 faces -z, and 90 faces -x.
---@field scale? number
---@field props? table<string, any>

--- The world's settings. At most once.
---@param settings terrane.World
function world(settings) end

--- The generated ground. At most once; without it the ground is flat at height 0.
---@param ground terrane.Terrain
function terrain(ground) end

--- Declares a kind of object.
---@param name string
---@param declaration? terrane.KindDeclaration
function kind(name, declaration) end

--- Generates objects all over the world. The name chooses where they stand.
---@param name string
---@param rule terrane.Scatter
function scatter(name, rule) end

--- Puts down one object. The name is its identity.
---@param name string
---@param object terrane.Placement
function place(name, object) end

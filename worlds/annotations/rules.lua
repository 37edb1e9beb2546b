---@meta
-- The API of rule files, for the Lua language server. docs/rules.md is the reference.

---@alias terrane.Value nil|boolean|number|string|terrane.Value[]|table<string, terrane.Value>
---@alias terrane.Kinds string|string[]
---@alias terrane.Place terrane.Position|terrane.Object

---In metres. Those that the server hands out are read-only.
---@class terrane.Position
---@field x number East.
---@field y? number Up. Left out, it is the ground's height.
---@field z number South.

---In degrees; what is left out is 0. Those that the server hands out are read-only.
---@class terrane.Rotation
---@field yaw? number
---@field pitch? number
---@field roll? number

---Valid until the handler returns. Its kind's props are fields too, and are the only ones that can be assigned.
---@class terrane.Object
---@field id integer
---@field kind string
---@field name string? A placed object's name, or a player's account.
---@field position terrane.Position
---@field rotation terrane.Rotation
---@field scale number
---@field destroyed boolean
---@field online boolean True for a player between joining and leaving.
---@field parent terrane.Object?
---@field children terrane.Object[] By id, without players who are offline.
---@field goal "go_to"|"follow"|"flee"|"wander"|nil
---@field footing "ground"|"object"|"water"|"air"|nil Nil without a body.
---@field [string] any
local Object = {}

---@param position terrane.Place
---@param rotation? terrane.Rotation Left out, it stays as it is.
function Object:move(position, rotation) end

---Runs the kind's on_destroy handlers, then removes the object and its timers.
function Object:destroy() end

---Returns a generated or placed object, destroyed or not, to what the world's content says.
function Object:reset() end

---@param to terrane.Place
---@return number metres In a straight line.
function Object:distance(to) end

---Replaces the timer of that name. The kind needs an on_timer handler for it.
---@param name string
---@param seconds number
---@param data? terrane.Value Passed to the handler.
function Object:set_timer(name, seconds, data) end

---@param name string
function Object:cancel_timer(name) end

---@param name string
---@return number? seconds Nil if that timer is not set.
function Object:time_left(name) end

---What is left out is 0.
---@class terrane.Vector
---@field x? number
---@field y? number
---@field z? number

---@param velocity terrane.Vector Metres a second, added to the body's own.
function Object:push(velocity) end

---@param position terrane.Place
---@param speed? number Default: the body's own.
function Object:go_to(position, speed) end

---@param thing terrane.Object
---@param distance? number Default 2.
---@param speed? number
function Object:follow(thing, distance, speed) end

---@param from terrane.Place
---@param distance? number At which the goal ends. Default 30.
---@param speed? number
function Object:flee(from, distance, speed) end

---@param radius number
---@param speed? number
---@param centre? terrane.Place Default: where it is.
function Object:wander(radius, speed, centre) end

---Ends the goal.
function Object:stop() end

---@param parent terrane.Object
---@param offset? terrane.Vector In the parent's frame.
---@param options? { yaw: number?, drives: boolean? } With `drives`, a player's inputs move the parent.
function Object:attach(parent, offset, options) end

---Leaves it where it is.
function Object:detach() end

---@class terrane.Hit
---@field object terrane.Object? Nil for the ground.
---@field position terrane.Position
---@field normal terrane.Vector Of length 1.

---@class terrane.QueryOptions
---@field ignore? terrane.Object
---@field rewind? boolean In a player's action, what moves is met where that player saw it.

---@class terrane.ActionOptions
---@field target? terrane.Kinds|boolean The kinds that it acts on, or true for any.
---@field position? boolean Whether the player gives a position and a rotation.
---@field reach? number Metres from the player to the target and to the position. Default 4.

---@class terrane.Request
---@field arguments table<string, any> As the client sent them: check each before using it.
---@field position terrane.Position Only with the option `position`.
---@field rotation terrane.Rotation Only with the option `position`.

terrane = {}

---What the handler returns is the player's reply.
---@param name string
---@param options terrane.ActionOptions
---@param handler fun(player: terrane.Object, target: terrane.Object, request: terrane.Request): terrane.Value
function terrane.on_action(name, options, handler) end

---Runs for the backend's `call`, at most once for each key. What it returns is the call's result.
---@param name string
---@param handler fun(arguments: any): terrane.Value
function terrane.on_call(name, handler) end

---@param handler fun(player: terrane.Object, is_new: boolean)
function terrane.on_join(handler) end

---@param handler fun(player: terrane.Object)
function terrane.on_leave(handler) end

---@param kinds terrane.Kinds
---@param name string
---@param handler fun(thing: terrane.Object, data: any)
function terrane.on_timer(kinds, name, handler) end

---Runs just before an object is destroyed, while its props can still be read.
---@param kinds terrane.Kinds
---@param handler fun(thing: terrane.Object)
function terrane.on_destroy(kinds, handler) end

---@param kinds terrane.Kinds Each needs an `area` in world.lua.
---@param handler fun(area: terrane.Object, player: terrane.Object)
function terrane.on_enter(kinds, handler) end

---@param kinds terrane.Kinds Each needs an `area` in world.lua.
---@param handler fun(area: terrane.Object, player: terrane.Object)
function terrane.on_exit(kinds, handler) end

---Runs only while a player is near.
---@param kinds terrane.Kinds Each needs a `think` period in world.lua.
---@param handler fun(thing: terrane.Object)
function terrane.on_think(kinds, handler) end

---@param from terrane.Place
---@param to terrane.Place Up to 512 m away.
---@param options? terrane.QueryOptions
---@return terrane.Hit? first
function terrane.ray(from, to, options) end

---@param position terrane.Place The middle of an upright cylinder's underside.
---@param radius number Up to 64.
---@param height number Up to 64.
---@param options? terrane.QueryOptions
---@return terrane.Hit[] hits Objects by id, then the ground.
function terrane.overlap(position, radius, height, options) end

---Ends the handler, undoes all that it did, and gives the caller this reason. It does not return.
---@param reason string
function terrane.refuse(reason) end

---@param id integer|string|nil An id, also as a string of digits, or a placed object's name.
---@return terrane.Object?
function terrane.object(id) end

---@param account string
---@return terrane.Object? player Online or not. Nil if the account has never joined.
function terrane.player(account) end

---@param centre terrane.Place
---@param radius number Horizontal metres, up to 512.
---@param kind? string
---@return terrane.Object[] objects Nearest first.
function terrane.find(centre, radius, kind) end

---@param prop string An indexed prop.
---@param value boolean|integer|string Not its initial value, nor one that a scatter rule gives.
---@return terrane.Object[] objects Those that have that value, by id.
function terrane.lookup(prop, value) end

---@param x number
---@param z number
---@return number height
function terrane.height(x, z) end

---Raises the ground within a radius. Objects stay where they are.
---@param centre terrane.Place
---@param radius number Horizontal metres. With the blend, up to 64.
---@param metres number Below 0 to lower it.
---@param blend? number Over how many more metres the change fades out. Default 0.
function terrane.raise_ground(centre, radius, metres, blend) end

---Makes the ground within a radius flat, at the centre's height.
---@param centre terrane.Place
---@param radius number Horizontal metres. With the blend, up to 64.
---@param blend? number Over how many more metres the change fades out. Default 0.
function terrane.level_ground(centre, radius, blend) end

---Returns the ground within a radius to what the content says.
---@param centre terrane.Place
---@param radius number Horizontal metres. With the blend, up to 64.
---@param blend? number Over how many more metres the change fades out. Default 0.
function terrane.reset_ground(centre, radius, blend) end

---@param kind string
---@param position terrane.Place
---@param props? table<string, terrane.Value>
---@param rotation? terrane.Rotation
---@return terrane.Object
function terrane.spawn(kind, position, props, rotation) end

---@return number seconds World time. In a timer's handler, the time at which it was due.
function terrane.now() end

---@param key string
---@return any value A stored, world-wide value, or nil.
function terrane.get(key) end

---@param key string
---@param value terrane.Value Nil removes it.
function terrane.set(key, value) end

---@param player terrane.Object
---@param name string
---@param data? terrane.Value
function terrane.send(player, name, data) end

---@param centre terrane.Place
---@param radius number Horizontal metres.
---@param name string
---@param data? terrane.Value
function terrane.send_near(centre, radius, name, data) end

---@param name string
---@param data? terrane.Value
function terrane.send_all(name, data) end

---Stores an event for the backend, which reads it with `events`.
---@param name string
---@param data? terrane.Value
function terrane.emit(name, data) end

---Writes a line to the server's log. `print` is the same function.
---@param ... any
function terrane.log(...) end

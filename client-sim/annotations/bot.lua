---@meta
-- The API of bot scripts, for the Lua language server. docs/bots.md is the reference.

---@alias bot.Value nil|boolean|number|string|bot.Value[]|table<string, bot.Value>
---@alias bot.Place bot.Position|bot.Object

---In metres.
---@class bot.Position
---@field x number East.
---@field y? number Up. Left out, it is the ground's height.
---@field z number South.

---In degrees; what is left out is 0.
---@class bot.Rotation
---@field yaw? number
---@field pitch? number
---@field roll? number

---Read-only and live. Its kind's props are fields too; they are nil if hidden from this player, or out of view.
---@class bot.Object
---@field id integer
---@field kind string
---@field name string? A placed object's name, or a player's account.
---@field position bot.Position Out of view, as it was last read.
---@field rotation bot.Rotation
---@field drawn_position bot.Position Where a screen would show it now, which is where to aim.
---@field parent bot.Object? What it is attached to.
---@field in_view boolean
---@field [string] any
local Object = {}

---@param place bot.Place
---@return number metres In a straight line.
function Object:distance(place) end

---@class bot.Request
---@field target? bot.Object|integer|string An object or an id.
---@field position? bot.Place
---@field rotation? bot.Rotation
---@field arguments? table<string, bot.Value>

---@class bot
---@field index integer From 1 to `count`.
---@field count integer
---@field account string
---@field player bot.Object
bot = {}

---The objects in view, nearest first, without the bot's own player.
---@param kind? string
---@param radius? number Horizontal, in metres.
---@return bot.Object[]
function bot.find(kind, radius) end

---@param id_or_name integer|string
---@return bot.Object? # Nil unless it is in view.
function bot.object(id_or_name) end

---Walks there, round what is in the way, or drives its vehicle there. Raises an error after 3 s without headway.
---@param place bot.Place An object is followed.
---@param within? number Horizontal metres. Default 0 for a position; for an object 2, or 1 beyond its colliders.
function bot.walk_to(place, within) end

---Holds one input, whatever is in the way.
---@param velocity { x: number?, y: number?, z: number? } Metres a second, up to the body's speed.
---@param seconds number
---@param jump? boolean
function bot.move(velocity, seconds, jump) end

---Logs in more bots if there are fewer than this. They play the script from its start, so call it first.
---@param count integer Up to 16 more than --bots gives.
function bot.need(count) end

---@return boolean # Whether all that is within its radius has arrived.
function bot.sees_all() end

---Sends an action and waits for its reply.
---@param name string
---@param request? bot.Request
---@return any result True if the rule returned nothing, and nil if it refused.
---@return string? reason
function bot.act(name, request) end

---Sends an action without waiting.
---@param name string
---@param request? bot.Request
---@return fun(): any, string? finish Waits for the reply, and returns what `act` would.
function bot.begin(name, request) end

---Waits for some seconds, or until a condition returns something other than nil or false.
---@param seconds_or_condition number|fun(): any
---@param timeout? number Seconds. Default 10.
---@return any value The condition's, or nil after the timeout.
---@return string? reason
function bot.wait(seconds_or_condition, timeout) end

---Takes the oldest unread event of this name, or waits for one.
---@param name string
---@param timeout? number Seconds. Default 10.
---@return any data True if it had none, and nil after the timeout.
---@return string? reason
function bot.receive(name, timeout) end

---Waits until every other bot has called this too, or has ended.
---@param value? bot.Value
---@return table<integer, any> values What each bot gave, by its index.
function bot.sync(value) end

---Fails the run if `value` is nil or false.
---@generic T
---@param value T?
---@param message? any
---@return T
function bot.expect(value, message) end

---Leaves, logs in again, and waits for the view.
---@param how? "quit"|"crash"|"drop" Default "quit".
function bot.reconnect(how) end

---Runs an admin command.
---@param command string One or more words.
---@param ... string|number|bot.Object Each is one more word.
---@return table? reply Nil if it was refused, or no admin socket is known.
---@return string? reason
function bot.admin(command, ...) end

---@return number seconds World time.
function bot.now() end

---@return number seconds Real time since the scripts started.
function bot.elapsed() end

---A line on stderr, after the bot's account.
---@param ... any
function bot.log(...) end

---@meta
-- What a file under migrations/ is given, and what it returns.

---@class terrane.StoredObject
---@field id integer
---@field kind string
---@field name? string A placed object's name, or a player's account.
---@field props table<string, any> Those that differ from the base. Change them in place.
---@field timers table<string, { data: any }> Those that are set, by name. Change their data in place.

---@class terrane.Migration
---@field object? fun(object: terrane.StoredObject)
---@field value? fun(key: string, value: any): any Returns the world-wide value to keep, or nil to remove it.

-- An array for each field, from 0. The children of entity i are first[i] to first[i + 1] - 1.
local data = ...
local ffi = require("ffi")
local narrow = { popType = "uint8_t[?]", fortLevel = "uint8_t[?]", size = "int32_t[?]", prestige = "int32_t[?]" }
local world, originals = {}, {}

for kind, source in pairs(data) do
  local columns = { count = source.count, first = ffi.new("int32_t[?]", #source.children + 1) }
  for i, children in ipairs(source.children) do columns.first[i] = columns.first[i - 1] + children end
  for field, values in pairs(source.fields) do
    local ctype = narrow[field] or "double[?]"
    local original = ffi.new(ctype, source.count)
    for i = 1, source.count do original[i - 1] = values[i] end
    columns[field] = ffi.new(ctype, source.count)
    originals[columns[field]] = original
  end
  world[kind] = columns
end

local function reset()
  for column, original in pairs(originals) do ffi.copy(column, original, ffi.sizeof(original)) end
end

local function read(kind, field)
  local values, column = {}, world[kind][field]
  for i = 1, world[kind].count do values[i] = column[i - 1] end
  return values
end

return world, reset, read

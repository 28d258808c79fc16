-- What the chunk gives to luajit.rs.

local function start_tick(number)
  tick, key = number, draws.of_tick(seed, number)
  clear(messages)
end

local phases = {
  { "rule `roads`", 1, roads },
  { "rule `harvest`", 1, harvest },
  { "rule `borders`", 1, borders },
  { "rule `construction`", 1, construction },
  { "rule `government`", 1, government },
  { "rule `marches`", 1, marches },
  { "rule `ai`", 1, ai },
  { "rule `ending`", 1, ending },
  good_harvest,
  plague,
  incident,
}

local FORMULAS = {
  ["count(names)"] = function(civ) return #civ.names end,
  ['victory == "science"'] = function() return globals.victory == "science" end,
  strength = function(unit) return strength(unit, 0) end,
  route = function(unit)
    local way = {}
    for i = unit.steps, 1, -1 do add(way, unit.route[i]) end
    return way
  end,
}

-- Turns a link into an id, a bool into 0 or 1, and a list or a set into a list of ids.
local function plain(value)
  if type(value) == "boolean" then return value and 1 or 0 end
  if type(value) == "number" then return value end
  if value.id then return value.id end
  local ids = {}
  for i, element in ipairs(value) do ids[i] = element.id end
  if ids[1] then return ids end
  for member in pairs(value) do add(ids, member.id) end
  table.sort(ids)
  return ids
end

local function read(kind, field)
  local units, values = {}, {}
  for _, civ in ipairs(civs) do
    for _, unit in ipairs(civ.units) do add(units, unit) end
  end
  local kinds = { Tile = tiles, Civ = civs, City = cities, Unit = units, global = { globals } }
  local timer = field:match("^ticks_left%((.*)%)$")
  for _, entity in ipairs(kinds[kind]) do
    if timer then
      values[entity.id] = max(entity[timer .. "_ends"] - tick, 0)
    elseif FORMULAS[field] then
      values[entity.id] = plain(FORMULAS[field](entity))
    else
      values[entity.id] = plain(entity[field])
    end
  end
  return values
end

restart()
return start_tick, phases, read, restart

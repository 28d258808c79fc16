-- The world. Perks are fields of the entity that has them. A set is a table with its members as
-- keys, and a timed modifier is the tick at which it ends.

-- `civs` has those that have not fallen. `open_sites` has the tiles on which a city may be founded.
local tiles, civs, cities, built, open_sites, globals, last_unit_id
local tick, key
local messages = {}

local function round(number)
  return number < 0 and -floor(0.5 - number) or floor(number + 0.5)
end

local function with_share(total, percent) return round(total * (100 + percent) / 100) end

local function insert_by_id(list, entity)
  local at = #list
  while at > 0 and list[at].id > entity.id do
    list[at + 1] = list[at]
    at = at - 1
  end
  list[at + 1] = entity
end

local function remove(list, entity)
  for i = #list, 1, -1 do
    if list[i] == entity then return table.remove(list, i) end
  end
end

-- The open offers of a `take any`, with the running totals of their weights.
local offers, totals, offer_count = {}, { [0] = 0 }, 0

local function offer(choice, weight)
  if weight > 0 then
    offer_count = offer_count + 1
    offers[offer_count], totals[offer_count] = choice, totals[offer_count - 1] + weight
  end
end

-- Draws one of the offers for an entity, and forgets them. It returns the offer and its place.
local ZERO = { salt = 0ULL }
local function take_any(draw_key, entity)
  local count = offer_count
  if count == 0 then return nil end
  offer_count = 0
  local mark, at = unit_draw(mix(draw_key, entity.salt), ZERO) * totals[count], 1
  while at < count and totals[at] <= mark do at = at + 1 end
  return offers[at], at
end

local function spawn_city(name, civ, tile, is_seat)
  local id = #cities + 1
  return add(civ.cities, add(cities, {
    id = id, salt = salt(id), name = name, civ = civ, tile = tile, is_seat = is_seat, connected = false,
    front = false, size = 1, larder = 0, labour = 0, renown = 0, hp = 100, buildings = {}, works = {},
    musters = {}, feast_ends = 0, quarantine_ends = 0, tiles = {}, food = 1, production = 2, gold = 1,
    science = 1, culture = 1, defence = 8, most_hp = 100, science_share = 0, marsh_yield = 0,
  }))
end

local function claim(tile, city)
  if tile.owner then remove(tile.owner.tiles, tile) end
  tile.owner = city
  insert_by_id(city.tiles, tile)
end

local function erect(city, building)
  city.buildings[building], built[building] = true, true
  add_perks(city, building.perks, 1)
  add_perks(city.civ, building.national, 1)
end

local function enlist(civ, design, change)
  civ.by_role[design.role] = civ.by_role[design.role] + change
  if design.strength > 0 then civ.soldiers = civ.soldiers + change end
end

-- A route has the tiles that the unit has yet to enter, last first, and `steps` is its length.
local function spawn_unit(civ, design, tile)
  last_unit_id = last_unit_id + 1
  local unit = add(civ.units, add(tile.units, {
    id = last_unit_id, salt = salt(last_unit_id), civ = civ, type = design, promotions = {}, rank = 0,
    tile = tile, route = {}, steps = 0, moves = 0, hp = 100, xp = 0, speed = 0,
    healing = 8, battering = 1, might = 0, defending = 0, against_riders = 0, against_weak = 0,
    in_the_open = 0, in_woods = 0,
  }))
  add_perks(unit, design.perks, 1)
  enlist(civ, design, 1)
  return unit
end

-- The units on a tile are in no order.
local function leave_tile(unit)
  local list = unit.tile.units
  local last = #list
  local at = last
  while list[at] ~= unit do at = at - 1 end
  list[at] = list[last]
  list[last] = nil
end

local function destroy_unit(unit)
  unit.moves = 0
  leave_tile(unit)
  remove(unit.civ.units, unit)
  enlist(unit.civ, unit.type, -1)
end

local function move_unit(unit, to)
  leave_tile(unit)
  unit.tile = to
  add(to.units, unit)
end

local function learn(civ, tech)
  civ.known[tech], civ.tech_count = true, civ.tech_count + 1
  add_perks(civ, tech.national, 1)
end

local function enact(civ, policy)
  civ.policies[policy], civ.policy_count = true, civ.policy_count + 1
  add_perks(civ, policy.national, 1)
end

local function new_civ(row)
  local civ = {
    id = row.id, salt = salt(row.id), name = row.name, zeal = row.zeal, names = { unpack(row.names) },
    human = row.human == 1, capital = false, founded = row.founded, treasury = row.treasury, progress = 0,
    heritage = 0, studying = false, known = {}, tech_count = 0, policies = {}, policy_count = 0,
    enemies = {}, wars = #row.enemies, friends = {}, friend_count = 0, truce_ends = 0,
    campaign_ends = row["ticks_left(campaign)"], cities = {}, units = {}, by_role = { 0, 0, 0, 0, 0 },
    soldiers = 0, army = 0,
  }
  for _, perks in pairs(NATIONAL) do add_perks(civ, perks, 0) end
  for _, tech in ipairs(row.known) do learn(civ, techs[tech]) end
  for _, policy in ipairs(row.policies) do enact(civ, policies[policy]) end
  return civ
end

local function rows_by_id(kind)
  local sorted = {}
  for i, row in ipairs(rows[kind]) do sorted[i] = row end
  table.sort(sorted, function(a, b) return a.id < b.id end)
  return ipairs(sorted)
end

local function restart()
  tiles, civs, cities, built, open_sites = {}, {}, {}, {}, {}
  globals = { id = 0, winner = false, victory = "undecided", turns = 0 }
  for id, row in ipairs(rows.Tile) do
    local terrain, road = terrains[row.terrain], row.road == 1
    -- `q` and `r` are axial coordinates. `mark` and `from` belong to the searches.
    tiles[id] = {
      id = id, q = row.x, r = row.y - floor(row.x / 2), terrain = terrain, near = {}, land = {},
      site = row.site, owner = false, city = false, road = road, toll = road and 0.5 or terrain.toll,
      improved = row.improved == 1, worked = false, units = {}, mark = 0, from = false,
    }
    if row.site > 0 then add(open_sites, tiles[id]) end
  end
  for id, row in ipairs(rows.Civ) do civs[id] = new_civ(row) end
  for id, row in ipairs(rows.Civ) do
    for _, enemy in ipairs(row.enemies) do civs[id].enemies[civs[enemy]] = true end
  end
  for _, row in rows_by_id("City") do
    local city = spawn_city(row.name, civs[row.civ], tiles[row.tile], row.is_seat == 1)
    city.size, city.tile.city = row.size, city
    for _, building in ipairs(row.buildings) do erect(city, buildings[building]) end
  end
  for id, row in ipairs(rows.Tile) do
    for i, near in ipairs(row.near) do tiles[id].near[i] = tiles[near] end
    for i, near in ipairs(row.land) do tiles[id].land[i] = tiles[near] end
    if row.owner > 0 then claim(tiles[id], cities[row.owner]) end
  end
  for _, row in rows_by_id("Unit") do
    last_unit_id = row.id - 1
    spawn_unit(civs[row.civ], unit_types[row.type], tiles[row.tile]).moves = row.moves
  end
  last_unit_id = last_ids.Unit
end

local function win(civ, how)
  if globals.winner then return end
  globals.winner, globals.victory = civ, how
  add(messages, civ.name .. " wins by " .. how .. " in turn " .. tick)
end


-- Cities work their best tiles, grow, spread their borders, and build what is in their queues.

local function yield_of(tile)
  local terrain, owner = tile.terrain, tile.owner
  local food, production = terrain.food, terrain.production
  if tile.improved then
    if food >= production then food = food + 1 else production = production + 1 end
  end
  if owner then
    local civ = owner.civ
    if terrain.is_marsh then food, production = food + owner.marsh_yield, production + owner.marsh_yield end
    if terrain.is_steppe then food = food + civ.steppe_food end
    if tile.improved then
      food, production = food + civ.improved_food, production + civ.improved_production
    end
  end
  return food, production
end

local function worth(tile)
  local food, production = yield_of(tile)
  return 3 * food + 2 * production + tile.terrain.gold
end

local function quarantine_share(city) return tick < city.quarantine_ends and -50 or 0 end

local function lay_road(tile) tile.road, tile.toll = true, 0.5 end

local function settle(settler)
  local civ, tile = settler.civ, settler.tile
  if tile.site <= 0 or tile.owner and tile.owner.civ ~= civ then return end
  civ.founded = civ.founded + 1
  local name = table.remove(civ.names, 1) or civ.name .. " Colony " .. civ.founded
  local town = spawn_city(name, civ, tile, civ.founded == 1)
  claim(tile, town)
  lay_road(tile)
  tile.city, tile.improved = town, true
  for _, near in ipairs(tile.near) do
    if not near.owner then claim(near, town) end
  end
  for i = 1, reach_near(tile, 3) do reached[i].site = 0 end
  for i = #open_sites, 1, -1 do
    if open_sites[i].site == 0 then table.remove(open_sites, i) end
  end
  destroy_unit(settler)
end

local function is_coastal(tile)
  for _, near in ipairs(tile.near) do
    if near.terrain.is_sea then return true end
  end
  return false
end

-- Takes any of `build` and `train` for a city whose queues are empty.
local function fill_queue(city, demand, draw_key)
  local civ = city.civ
  local known = civ.known
  for i = 1, #buildings do
    local plan = buildings[i]
    if (not plan.tech or known[plan.tech]) and is_next(city.buildings, plan)
      and not (plan.is_wonder and built[plan]) and city.size >= plan.least_size
      and (not plan.needs_coast or is_coastal(city.tile)) then
      offer(plan, plan.appeal + plan.appeal_per_zeal * civ.zeal)
    end
  end
  for i = 1, #unit_types do
    local plan = unit_types[i]
    if not known[plan.obsolete] and (not plan.tech or known[plan.tech])
      and (plan.role ~= SETTLER or city.size > 1) then
      offer(plan, demand(civ, plan))
    end
  end
  local plan = take_any(mix(draw_key, civ.salt), city)
  if plan then add(plan.role and city.musters or city.works, plan) end
end

local function hurry(city)
  local plan, civ = city.musters[1] or city.works[1], city.civ
  local missing = plan and plan.cost - city.labour or 0
  if missing > 0 and civ.treasury >= 2 * missing then
    civ.treasury, city.labour = civ.treasury - 2 * missing, city.labour + missing
  end
end

local stretch = {}
local function pave(town)
  local civ = town.civ
  if town.connected or civ.treasury < 15 then return end
  local own, home, hub, least = civ.cities, town.tile, nil, 9
  for i = 1, #own do
    local city = own[i]
    if city.connected then
      local distance = gap(city.tile, home)
      if distance < least then hub, least = city, distance end
    end
  end
  if not hub then return end
  for i = path(home, hub.tile, stretch), 1, -1 do
    if not stretch[i].road then
      civ.treasury = civ.treasury - 15
      return lay_road(stretch[i])
    end
  end
end

local function roads()
  for _, civ in ipairs(civs) do
    local own = civ.cities
    if not civ.capital or civ.capital.civ ~= civ then
      civ.capital = own[1] or false
      for i = 2, #own do
        if own[i].size > civ.capital.size then civ.capital = own[i] end
      end
    end
    if civ.capital then
      reach_roads(civ.capital.tile, huge)
      for i = 1, #own do own[i].connected = own[i].tile.mark == searches end
    end
  end
end

-- Marks the best tiles of a city as worked, and returns their food and production.
local ranked, ranks = {}, { [0] = huge }
local function work_tiles(city)
  local own = city.tiles
  for i = 1, #own do
    local tile, at = own[i], i
    local rank = worth(tile) + (tile.city and 100 or 0)
    while ranks[at - 1] < rank do
      ranked[at], ranks[at] = ranked[at - 1], ranks[at - 1]
      at = at - 1
    end
    ranked[at], ranks[at], tile.worked = tile, rank, false
  end
  local food, production = 0, 0
  for i = 1, min(#own, city.size + 1) do
    local crop, goods = yield_of(ranked[i])
    ranked[i].worked, food, production = true, food + crop, production + goods
  end
  return food, production
end

local function harvest()
  if globals.winner then return end
  for c = 1, #cities do
    local city = cities[c]
    local civ, food, production = city.civ, work_tiles(city)
    local feast = tick < city.feast_ends and 3 or 0
    city.larder = city.larder + food + city.food + civ.food + feast - 2 * city.size
    local share = civ.production_share + quarantine_share(city)
    city.labour = city.labour + with_share(production + city.production + civ.production, share)
    city.renown = city.renown + city.culture + civ.culture
    city.hp = min(city.hp + 5, city.most_hp)
    if city.larder >= 10 + 6 * city.size then
      city.size, city.larder = city.size + 1, 0
    elseif city.larder < 0 then
      city.size, city.larder = max(city.size - 1, 1), 0
    end
  end
end

-- Calls `visit` for each city in Ordain's canonical order.
local function each_city(visit)
  for _, civ in ipairs(civs) do
    local own = civ.cities
    for i = 1, #own do visit(own[i]) end
  end
end

local function spread(town)
  if town.renown < 3 * #town.tiles then return end
  local best, most = nil, -huge
  for i = 1, reach_unclaimed(town.tile, 3, town) do
    local tile = reached[i]
    if not tile.owner then
      local score = worth(tile) - 10 * gap(tile, town.tile)
      if score > most then best, most = tile, score end
    end
  end
  if best then claim(best, town) end
  town.renown = 0
end

local function borders() each_city(spread) end

local function construct(city)
  local plan, civ = city.musters[1] or city.works[1], city.civ
  if not plan or city.labour < plan.cost then return end
  table.remove(plan.role and city.musters or city.works, 1)
  if plan.is_wonder and built[plan] then return end
  city.labour = city.labour - plan.cost
  if plan.role then
    spawn_unit(civ, plan, city.tile)
    if plan.role == SETTLER then city.size = max(city.size - 1, 1) end
  else
    erect(city, plan)
    civ.progress = civ.progress + plan.progress
    if plan.wins then win(civ, "science") end
  end
end

local function construction()
  if not globals.winner then each_city(construct) end
end


-- The AI. Each of its steps is taken by all civilisations, cities or units before the next.

local function count_alike(civ, design)
  local own, alike = civ.cities, civ.by_role[design.role]
  for i = 1, #own do
    -- The AI puts only one order at a time into a city's queues.
    if own[i].musters[1] == design then alike = alike + 1 end
  end
  return alike
end

local function demand(civ, design)
  if design.role == SETTLER then return open_sites[1] and count_alike(civ, design) < 2 and 60 or 0 end
  if design.role == WORKER then return 2 * count_alike(civ, design) < #civ.cities and 20 or 0 end
  -- The last factor is the tolerance of Ordain's comparisons.
  local wanted = #civ.cities * (0.5 + civ.zeal) * (civ.wars > 0 and 2 or 1) * (1 - 7e-15)
  return civ.soldiers < wanted and civ.treasury > 10 and 12 * civ.zeal or 0
end

local function nearest_foe(us, tile)
  local nearest, least = false, huge
  for c = 1, #civs do
    if us.enemies[civs[c]] then
      local theirs = civs[c].cities
      for i = 1, #theirs do
        local distance = gap(theirs[i].tile, tile)
        if distance < least then nearest, least = theirs[i], distance end
      end
    end
  end
  return nearest
end

local function errand(unit)
  local civ, here, role = unit.civ, unit.tile, unit.type.role
  local best, most = nil, -huge
  if role == SETTLER then
    for i = 1, #open_sites do
      local tile = open_sites[i]
      if not tile.owner then
        local score = tile.site - 8 * gap(tile, here)
        if score > most then best, most = tile, score end
      end
    end
  elseif role == WORKER then
    for i = 1, reach_land(here, 4) do
      local tile = reached[i]
      if tile.worked and not tile.improved and tile.owner.civ == civ then
        local score = worth(tile) - 2 * gap(tile, here)
        if score > most then best, most = tile, score end
      end
    end
  elseif civ.wars > 0 and unit.hp >= 60 then
    local home = here.owner
    local foe
    if home and home.civ == civ then foe = home.front else foe = nearest_foe(civ, here) end
    local distance = foe and gap(foe.tile, here) or 0
    if distance >= 2 and distance <= 16 then best = foe.tile end
  end
  return best
end

local TAKES = {}
for name, ordinal in pairs({ research = 0, adopt = 1, diplomacy = 2, queue = 3, promote = 6, act = 7 }) do
  TAKES[name] = site("rule `ai`", ordinal)
end

-- A civilisation can take all these steps at once. Only its roads concern the others, and those are
-- laid in the same order as in the rules.
local function manage_cities(civ)
  local own, queue_key = civ.cities, mix(key, TAKES.queue)
  for i = 1, #own do
    local city = own[i]
    city.front = civ.wars > 0 and nearest_foe(civ, city.tile)
    if not city.works[1] and not city.musters[1] then fill_queue(city, demand, queue_key) end
  end
  for i = 1, #own do pave(own[i]) end
  if civ.treasury > 300 then
    for i = 1, #own do hurry(own[i]) end
  end
end

local players, army = {}, {}
local function command_units()
  local count, promote_key, act_key = 0, mix(key, TAKES.promote), mix(key, TAKES.act)
  for _, civ in ipairs(players) do
    local own = civ.units
    for i = 1, #own do
      army[count + i] = own[i]
      promote(own[i], promote_key)
    end
    count = count + #own
  end
  for i = 1, count do act(army[i], act_key) end
  -- A unit that has been destroyed has no moves.
  for i = 1, count do
    local unit = army[i]
    if unit.type.role == SETTLER and unit.moves > 0 and unit.steps == 0 then settle(unit) end
  end
  for i = 1, count do
    local unit = army[i]
    local goal = unit.moves > 0 and unit.steps == 0 and errand(unit)
    if goal then unit.steps = path(unit.tile, goal, unit.route) end
  end
end

local function ai()
  if globals.winner then return end
  clear(players)
  for _, civ in ipairs(civs) do
    count_army(civ)
    if not civ.human then add(players, civ) end
  end
  for _, civ in ipairs(players) do
    if not civ.studying then research(civ, mix(key, TAKES.research)) end
    adopt(civ, mix(key, TAKES.adopt))
    diplomacy(civ, mix(key, TAKES.diplomacy))
  end
  for _, civ in ipairs(players) do manage_cities(civ) end
  command_units()
end


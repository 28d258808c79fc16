-- Units find their way, improve the land, fight, and learn from it.

-- The strength of a unit with a further percentage from its situation.
local function strength(unit, share)
  share = share + unit.might + unit.civ.might + (unit.tile.terrain.is_woods and unit.in_woods or 0)
  local base = unit.type.strength
  return (base + base * share / 100) * ((100 + unit.hp) / 200)
end

local function edge_over(unit, foe)
  return (foe.type.role == MOUNTED and unit.against_riders or 0) + (foe.hp < 50 and unit.against_weak or 0)
end

-- The strengths of an attacker and of its foe.
local function odds(unit, foe)
  local cover = foe.tile.terrain.cover
  return strength(unit, edge_over(unit, foe) + unit.civ.attacking + (cover == 0 and unit.in_the_open or 0)),
    strength(foe, edge_over(foe, unit) + cover + foe.defending + (foe.tile.city and 25 or 0))
end

local function defence(city)
  return with_share(city.defence + city.size + city.civ.tech_count, city.civ.defence_share)
end

local function battering(unit) return unit.battering + unit.civ.battering end

local HARM = { salt = site("fn `harm`", 0) }
local function harm(own, other, draw_key, call, unit)
  local draw = unit_draw(mix(mix(draw_key, call), unit.salt), HARM)
  return 28 * min(max(own / max(other, 1), 0.25), 4) * (0.8 + (1.2 - 0.8) * draw)
end

local function wound(victim, loss, least) victim.hp = max(floor(victim.hp - loss + 0.5), least) end

local function promote(unit, draw_key)
  local cost = 10 * (1 + unit.rank)
  if unit.xp < cost or unit.type.strength <= 0 then return end
  local suits = unit.type.role == MOUNTED and "suits_riders" or "suits_others"
  for _, promotion in ipairs(promotions) do
    if promotion[suits] and is_next(unit.promotions, promotion) then offer(promotion, 1) end
  end
  local promotion = take_any(mix(draw_key, unit.civ.salt), unit)
  if promotion then
    unit.xp, unit.rank, unit.promotions[promotion] = unit.xp - cost, unit.rank + 1, true
    add_perks(unit, promotion.perks, 1)
  end
end

local ATTACK_BLOW, ATTACK_REPLY = site("action `attack`", 0), site("action `attack`", 1)
local function attack(unit, foe, draw_key)
  local ours, theirs = odds(unit, foe)
  unit.moves, unit.xp, foe.xp = 0, unit.xp + 5, foe.xp + 3
  wound(foe, harm(ours, theirs, draw_key, ATTACK_BLOW, unit), 0)
  if foe.type.strength > 0 then wound(unit, harm(theirs, ours, draw_key, ATTACK_REPLY, unit), 1) end
  if foe.hp == 0 then destroy_unit(foe) end
end

local function capture(town, victor)
  local us, them, tile = victor.civ, town.civ, town.tile
  add(messages, us.name .. " takes " .. town.name .. " from " .. them.name)
  while tile.units[1] do destroy_unit(tile.units[1]) end
  remove(them.cities, town)
  insert_by_id(us.cities, town)
  for building in pairs(town.buildings) do
    add_perks(them, building.national, -1)
    add_perks(us, building.national, 1)
  end
  town.civ, town.size, town.hp, town.works, town.musters = us, floor((7 * town.size + 5) / 10), 30, {}, {}
  move_unit(victor, tile)
  victor.steps = 0
end

local SIEGE_BLOW, SIEGE_REPLY = site("action `besiege`", 0), site("action `besiege`", 1)
local function besiege(unit, town, draw_key)
  local ours, theirs = strength(unit, 0), defence(town)
  unit.moves, unit.xp = 0, unit.xp + 4
  wound(town, harm(ours * battering(unit), theirs, draw_key, SIEGE_BLOW, unit) / 2, 0)
  wound(unit, harm(theirs, ours, draw_key, SIEGE_REPLY, unit) / 2, 1)
  if town.hp == 0 then capture(town, unit) end
end

-- Whether a unit is before another in Ordain's canonical order, which breaks ties.
local function is_before(a, b)
  if a.civ == b.civ then return a.id < b.id end
  return a.civ.id < b.civ.id
end

-- Takes the best of `improve`, `attack` and `besiege`.
local function act(unit, draw_key)
  if unit.moves == 0 then return end
  local civ, here = unit.civ, unit.tile
  if unit.type.role == WORKER then
    if not here.improved and here.owner and here.owner.civ == civ then here.improved, unit.moves = true, 0 end
    return
  end
  if civ.wars == 0 or unit.hp <= 30 or unit.type.strength <= 0 then return end
  local enemies, near = civ.enemies, here.near
  local best_foe, foe_weight, best_town, town_weight = nil, -huge, nil, -huge
  for n = 1, #near do
    local there, town = near[n].units, near[n].city
    for i = 1, #there do
      local foe = there[i]
      if enemies[foe.civ] then
        local ours, theirs = odds(unit, foe)
        local weight = ours / max(theirs, 1) / foe.hp * 100
        if weight > foe_weight or weight == foe_weight and is_before(foe, best_foe) then
          best_foe, foe_weight = foe, weight
        end
      end
    end
    if town and enemies[town.civ] then
      local weight = 2 * strength(unit, 0) * battering(unit) / defence(town)
      if weight > town_weight then best_town, town_weight = town, weight end
    end
  end
  if town_weight > foe_weight then
    besiege(unit, best_town, mix(mix(draw_key, civ.salt), unit.salt))
  elseif best_foe then
    attack(unit, best_foe, mix(mix(draw_key, civ.salt), unit.salt))
  end
end

local function is_barred(tile, enemies)
  if tile.city and enemies[tile.city.civ] then return true end
  local there = tile.units
  for i = 1, #there do
    if enemies[there[i].civ] then return true end
  end
  return false
end

local marching = {}
local function marches()
  if globals.winner then return end
  local count = 0
  for _, civ in ipairs(civs) do
    local own, towers = civ.units, min(civ.unique_speed, 1)
    for i = 1, #own do
      local unit = own[i]
      local speed = unit.speed + towers + (unit.tile.road and civ.road_speed or 0)
      if unit.steps > 0 then
        count = count + 1
        marching[count] = unit
      elseif unit.moves == speed then
        unit.hp = min(unit.hp + unit.healing + civ.healing, 100)
      end
      unit.moves = speed
    end
  end
  -- In each round, all units look at their next tile before any of them moves.
  while count > 0 do
    for i = 1, count do
      local unit = marching[i]
      if unit.civ.wars > 0 and is_barred(unit.route[unit.steps], unit.civ.enemies) then unit.steps = 0 end
    end
    local left = 0
    for i = 1, count do
      local unit = marching[i]
      if unit.steps > 0 then
        local tile = unit.route[unit.steps]
        move_unit(unit, tile)
        unit.steps, unit.moves = unit.steps - 1, max(unit.moves - tile.toll, 0)
        if unit.steps > 0 and unit.moves > 0 then
          left = left + 1
          marching[left] = unit
        end
      end
    end
    count = left
  end
end


-- examples/frontier with a table for each entity and item. It takes the same steps as the twin in
-- Rust. This is the first file of the chunk, and mod.rs lists the others.
local rows, seed, draws, last_ids = ...
local mix, unit_draw, salt, site = draws.mix, draws.unit, draws.salt, draws.site
local abs, floor, max, min, huge = math.abs, math.floor, math.max, math.min, math.huge
local clear = require("table.clear")

local SETTLER, WORKER, MOUNTED = 1, 2, 4

-- The perks that go to the city or the unit that holds the item.
local LOCAL = {
  College = { science_share = 25 },
  ["Stone Walls"] = { most_hp = 50 },
  Citadel = { most_hp = 50 },
  Watermill = { marsh_yield = 1 },
  Spearman = { against_riders = 50 },
  Halberdier = { against_riders = 50 },
  Outrider = { in_the_open = 25 },
  Ram = { battering = 2 },
  Bombard = { battering = 2 },
  Veteran = { might = 15 },
  Stalwart = { defending = 25 },
  Woodsman = { in_woods = 30 },
  Surgeon = { healing = 10 },
  Merciless = { against_weak = 30 },
  Tireless = { speed = 1 },
  Breacher = { battering = 0.5 },
}

-- The perks that go to the whole civilisation.
local NATIONAL = {
  Barracks = { free_units = 2 },
  ["Hall of Heroes"] = { might = 15 },
  ["Terraced Gardens"] = { food = 1 },
  ["Signal Tower"] = { unique_speed = 1 },
  Elders = { culture = 1 },
  Commons = { food = 1 },
  Levies = { free_units = 4 },
  ["Corvée"] = { production = 2 },
  ["Royal Court"] = { capital_gold = 4, capital_science = 3 },
  ["Warrior Code"] = { attacking = 15 },
  ["Free Towns"] = { connected_gold_share = 25 },
  Academies = { science_share = 15 },
  Sappers = { battering = 0.5 },
  ["Home Guard"] = { defence_share = 20 },
  ["Public Works"] = { production_share = 20 },
  Herding = { steppe_food = 1 },
  ["Crop Rotation"] = { improved_food = 1 },
  Boilers = { improved_production = 1 },
  Coinage = { gold = 1 },
  Experiment = { science_share = 20 },
  Physic = { healing = 8 },
  Rails = { road_speed = 1 },
}

-- The fields that stand for the functions and effects of single items.
local SPECIAL = {
  Sea = { is_sea = true },
  Marsh = { is_marsh = true },
  Steppe = { is_steppe = true },
  Woods = { is_woods = true },
  Wharf = { needs_coast = true },
  Observatory = { least_size = 6 },
  Barracks = { appeal = 0, appeal_per_zeal = 3 },
  ["Great Almanac"] = { progress = 400 },
  ["Star Ladder"] = { least_size = 8, appeal = 1000, wins = true },
  Tireless = { suits_others = false },
  Breacher = { suits_riders = false },
}

local function add(list, entity)
  list[#list + 1] = entity
  return entity
end

local function add_perks(total, perks, times)
  for perk, amount in pairs(perks) do total[perk] = (total[perk] or 0) + times * amount end
end

-- Makes the items of a content. `make` gives the fields of one from its row.
local function content(kind, make)
  local items = {}
  for id, row in ipairs(rows[kind]) do
    local item = add(items, make(row))
    item.id, item.perks, item.national = id, item.perks or {}, NATIONAL[row.name] or {}
    add_perks(item.perks, LOCAL[row.name] or {}, 1)
    for field, value in pairs(SPECIAL[row.name] or {}) do item[field] = value end
  end
  for id, row in ipairs(rows[kind]) do
    items[id].needs = {}
    for i, needed in ipairs(row.needs or {}) do items[id].needs[i] = items[needed] end
  end
  return items
end

local terrains = content("Terrain", function(row)
  return {
    food = row.food, production = row.production, gold = row.gold, toll = row.toll, cover = row.cover,
    is_sea = false, is_marsh = false, is_steppe = false, is_woods = false,
  }
end)
local techs = content("Tech", function(row) return { cost = row.cost } end)
local policies = content("Policy", function() return {} end)
local promotions = content("Promotion", function() return { suits_riders = true, suits_others = true } end)
local buildings = content("Building", function(row)
  return {
    cost = row.cost, tech = techs[row.tech] or false, is_wonder = row.is_wonder == 1,
    needs_coast = false, least_size = 0, appeal_per_zeal = 0, progress = 0, wins = false,
    appeal = 1 + 2 * (row.food + row.production + row.science) + row.gold + row.culture + row.defence / 4,
    perks = {
      food = row.food, production = row.production, gold = row.gold - row.upkeep,
      science = row.science, culture = row.culture, defence = row.defence,
    },
  }
end)
local unit_types = content("UnitType", function(row)
  return {
    role = row.role + 1, cost = row.cost, tech = techs[row.tech] or false,
    obsolete = techs[row.obsolete] or false, strength = row.strength, perks = { speed = row.speed },
  }
end)

-- Whether a set of items has all that an item needs, but not the item itself.
local function is_next(held, item)
  if held[item] then return false end
  local needs = item.needs
  for i = 1, #needs do
    if not held[needs[i]] then return false end
  end
  return true
end


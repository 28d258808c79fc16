-- A table for each entity, made parent by parent so that siblings are close in memory.
local data = ...
local world = { Nation = {}, Province = {}, Pop = {} }

local function add(kind, entity)
  local all = world[kind]
  all[#all + 1] = entity
  return entity
end

for n = 1, data.Nation.count do
  local nation = add("Nation", { provinces = {}, literacy = 0, taxRate = 0, prestige = 0, treasury = 0 })
  for p = 1, data.Nation.children[n] do
    local province = add("Province", { nation = nation, pops = {}, fortLevel = 0, population = 0, unrest = 0 })
    nation.provinces[p] = province
    for i = 1, data.Province.children[#world.Province] do
      province.pops[i] =
        add("Pop", { province = province, popType = 0, size = 0, literacy = 0, money = 0, militancy = 0 })
    end
  end
end

local function reset()
  for kind, all in pairs(world) do
    for field, values in pairs(data[kind].fields) do
      for i = 1, #all do all[i][field] = values[i] end
    end
  end
end

local function read(kind, field)
  local values = {}
  for i, entity in ipairs(world[kind]) do values[i] = entity[field] end
  return values
end

return world, reset, read

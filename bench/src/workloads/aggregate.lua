local function tables(world)
  local provinces = world.Province
  for p = 1, #provinces do
    local province = provinces[p]
    local pops, people, anger = province.pops, 0, 0
    for i = 1, #pops do
      local pop = pops[i]
      local size = pop.size
      people = people + size
      anger = anger + size * pop.militancy
    end
    province.population = people
    province.unrest = people > 0 and anger / people or 0
  end
end

local function ffi(world)
  local provinces, pops = world.Province, world.Pop
  local first, population, unrest = provinces.first, provinces.population, provinces.unrest
  local sizes, militancy = pops.size, pops.militancy
  for p = 0, provinces.count - 1 do
    local people, anger = 0, 0
    for i = first[p], first[p + 1] - 1 do
      local size = sizes[i]
      people = people + size
      anger = anger + size * militancy[i]
    end
    population[p] = people
    unrest[p] = people > 0 and anger / people or 0
  end
end

return { tables = tables, ffi = ffi }

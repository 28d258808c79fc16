local SOLDIER = ...

local function tables(world)
  local nations = world.Nation
  for n = 1, #nations do
    local nation = nations[n]
    if nation.literacy > 70 then
      nation.prestige = nation.prestige + 5
      local provinces = nation.provinces
      for p = 1, #provinces do
        local province = provinces[p]
        if province.fortLevel < 2 then
          local pops = province.pops
          for i = 1, #pops do
            local pop = pops[i]
            if pop.popType == SOLDIER then
              pop.militancy = pop.militancy - 1
              pop.size = pop.size + 10
            end
          end
        end
      end
    end
  end
end

local function ffi(world)
  local nations, provinces, pops = world.Nation, world.Province, world.Pop
  local literacy, prestige, firstProvince = nations.literacy, nations.prestige, nations.first
  local fortLevel, firstPop = provinces.fortLevel, provinces.first
  local popType, militancy, size = pops.popType, pops.militancy, pops.size
  for n = 0, nations.count - 1 do
    if literacy[n] > 70 then
      prestige[n] = prestige[n] + 5
      for p = firstProvince[n], firstProvince[n + 1] - 1 do
        if fortLevel[p] < 2 then
          for i = firstPop[p], firstPop[p + 1] - 1 do
            if popType[i] == SOLDIER then
              militancy[i] = militancy[i] - 1
              size[i] = size[i] + 10
            end
          end
        end
      end
    end
  end
end

return { tables = tables, ffi = ffi }

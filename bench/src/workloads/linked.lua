local function tables(world)
  local provinces = world.Province
  for p = 1, #provinces do
    local province = provinces[p]
    local nation, pops = province.nation, province.pops
    local rate, taxes = nation.taxRate, 0
    for i = 1, #pops do
      local pop = pops[i]
      local money = pop.money
      local tax = money * rate
      pop.money = money - tax
      taxes = taxes + tax
    end
    nation.treasury = nation.treasury + taxes
  end
end

local function ffi(world)
  local nations = world.Nation
  local taxRate, treasury, firstProvince = nations.taxRate, nations.treasury, nations.first
  local firstPop, moneys = world.Province.first, world.Pop.money
  for n = 0, nations.count - 1 do
    local rate, taxes = taxRate[n], 0
    for p = firstProvince[n], firstProvince[n + 1] - 1 do
      for i = firstPop[p], firstPop[p + 1] - 1 do
        local money = moneys[i]
        local tax = money * rate
        moneys[i] = money - tax
        taxes = taxes + tax
      end
    end
    treasury[n] = treasury[n] + taxes
  end
end

return { tables = tables, ffi = ffi }

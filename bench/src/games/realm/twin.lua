-- examples/realm with a table for each entity. It takes the same steps as the twin in Rust.
local rows, seed, draws = ...
local mix, unit, salt, site = draws.mix, draws.unit, draws.salt, draws.site
local floor, max, min, sqrt, huge = math.floor, math.max, math.min, math.sqrt, math.huge
local clear = require("table.clear")

local FARMER, LABOURER, ARTISAN, CLERK, SOLDIER = 1, 2, 3, 4, 5
local GUARD = 1
local PAY = { 1, 1, 1.3, 1.6, 0 }
local SPENDING, PRICE_SPEED, OUTLAY, RETRAINING, MOBILITY = 0.5, 0.3, 0.25, 0.05, 0.02
local YEARS_OF_PEACE, REFIT = 60, 5

local function clamp(x, low, high) return min(max(x, low), high) end
local function trend(from, to, turns) return from + (to - from) * (1 / turns) end

-- Rounds a positive number as on paper: a half goes up, even if its double is a little less.
local function rounded(number, scale) return floor(number * scale * (1 + 7e-15) + 0.5) / scale end

-- The world ---------------------------------------------------------------------------------------

local goods, nations, provinces, pops, units, wars, riots, messages = {}, {}, {}, {}, {}, {}, {}, {}
local globals = {
  id = 0, year = 0, worldPopulation = 0, worldMoney = 0, worldLiteracy = 0, worldUnrest = 0,
  priceLevel = 0, migrants = 0, warsFought = 0, provincesCeded = 0,
}
local grain, tick, key
local last_trade_id = 0

local function add(list, entity)
  list[#list + 1] = entity
  return entity
end

for _, row in ipairs(rows.Good) do
  local good = add(goods, {
    id = row.id, salt = salt(row.id), name = row.name, basePrice = row.basePrice, yield = row.yield,
    appetite = row.appetite, skill = row.skill, volatility = row.volatility, harvest = row.harvest,
    price = row.price, supply = 0, demand = 0, factor = 0,
  })
  if good.name == "grain" then grain = good end
end

for _, row in ipairs(rows.Nation) do
  add(nations, {
    id = row.id, salt = salt(row.id), continent = row.continent, capital = false, war = false,
    money = row.money, prestige = row.prestige, literacy = row.literacy, taxRate = row.taxRate,
    schooling = row.schooling, ambition = row.ambition, supplies = row.supplies,
    isLiterate = false, feverEnds = 0, provinces = {}, units = {}, trades = {},
  })
end

-- Tables are made parent by parent, so that siblings are close in memory.
do
  local families = {}
  for _, row in ipairs(rows.Province) do families[row.id] = {} end
  for _, row in ipairs(rows.Pop) do add(families[row.province], row) end
  for _, row in ipairs(rows.Province) do
    local nation = nations[row.controllingNation]
    local province = add(provinces, {
      id = row.id, salt = salt(row.id), name = row.name, controllingNation = nation,
      owningNation = nations[row.owningNation], census = row.census, tradeGood = goods[row.tradeGood],
      fortLevel = row.fortLevel, baseFertility = row["base(fertility)"], output = 0, wage = 0,
      blightLoss = 0, blightEnds = 0, pops = {},
    })
    add(nation.provinces, province)
    if rows.Nation[nation.id].capital == row.id then nation.capital = province end
    for i, pop in ipairs(families[row.id]) do
      province.pops[i] = add(pops, {
        id = pop.id, popType = pop.popType + 1, size = pop.size, savings = pop.savings,
        militancy = pop.militancy, conciousness = pop.conciousness,
      })
    end
  end
end

for _, row in ipairs(rows.Unit) do
  local nation = nations[row.nation]
  add(nation.units, add(units, {
    id = row.id, salt = salt(row.id), nation = nation, isGuard = row.unitType == GUARD, speed = row.speed,
    strength = row.strength, baseAttack = row["base(attack)"], veteranEnds = { 0, 0, 0 },
  }))
end

local function is_occupied(province) return province.controllingNation ~= province.owningNation end

local function population(family)
  local total = 0
  for i = 1, #family do total = total + family[i].size end
  return total
end

local function all_savings()
  local total = 0
  for i = 1, #pops do total = total + pops[i].savings end
  return total
end

-- A nation's population, and the sum of the militancy of all its people.
local function census(nation)
  local people, anger, own = 0, 0, nation.provinces
  for p = 1, #own do
    local family = own[p].pops
    for i = 1, #family do
      local pop = family[i]
      people, anger = people + pop.size, anger + pop.militancy * pop.size
    end
  end
  return people, anger
end

-- Puts a province under another controller, whose provinces stay sorted by id.
local function hand_over(province, to)
  local old, new = province.controllingNation.provinces, to.provinces
  for i = 1, #old do
    if old[i] == province then table.remove(old, i) break end
  end
  local at = #new + 1
  while at > 1 and new[at - 1].id > province.id do at = at - 1 end
  table.insert(new, at, province)
  province.controllingNation = to
end

-- Keeps the three entities with the least keys, in order.
local least, least_keys = {}, {}
local function forget_least()
  least[1], least[2], least[3] = false, false, false
  least_keys[1], least_keys[2], least_keys[3] = huge, huge, huge
end
local function keep_least(entity, order)
  if order >= least_keys[3] then return end
  local at = 3
  while at > 1 and order < least_keys[at - 1] do
    least[at], least_keys[at] = least[at - 1], least_keys[at - 1]
    at = at - 1
  end
  least[at], least_keys[at] = entity, order
end

-- One of a list, as likely as its field `weight`. The draw is from 0 to 1.
local function weighted(list, weight, draw)
  local total = 0
  for i = 1, #list do total = total + list[i][weight] end
  local mark, so_far = draw * total, 0
  for i = 1, #list do
    so_far = so_far + list[i][weight]
    if mark < so_far then return list[i] end
  end
end

-- Stats. A timed modifier is kept as the tick at which it ends. ------------------------------------

local function fertility(province)
  local percent = province.controllingNation.isLiterate and 5 or 0
  if tick < province.blightEnds then percent = percent - province.blightLoss end
  return province.baseFertility * (1 + percent * 0.01)
end

local function attack(soldiers)
  local value, ends = soldiers.baseAttack, soldiers.veteranEnds
  for i = 1, 3 do
    if tick < ends[i] then value = value + 0.5 end
  end
  if tick < soldiers.nation.feverEnds then value = value * (soldiers.isGuard and 1.1 * 1.1 or 1.1) end
  return rounded(value, 10)
end

local phases = {}
local function phase(title, period, run) add(phases, { title, period, run }) end

-- The draws of a declaration, in the order in which they are written.
local function sites(declaration) return site(declaration, 0), site(declaration, 1), site(declaration, 2) end

phase("modifier `literate`", 1, function()
  for n = 1, #nations do nations[n].isLiterate = nations[n].literacy > 70 end
end)

-- The market --------------------------------------------------------------------------------------

local LUCK = sites("rule `production`")
phase("rule `production`", 1, function()
  local luck = mix(key, LUCK)
  for g = 1, #goods do
    local good = goods[g]
    good.harvest = trend(good.harvest, 1, 12) * (1 + good.volatility * (2 * unit(luck, good) - 1))
    good.factor = good.yield * good.harvest
  end
  for p = 1, #provinces do
    local province = provinces[p]
    local family, good, labour = province.pops, province.tradeGood, 0
    for i = 1, #family do
      local pop = family[i]
      if pop.popType ~= SOLDIER then labour = labour + pop.size * (1 - pop.militancy * 0.02) end
    end
    local know_how = 1 + good.skill * (province.controllingNation.literacy - 50) * 0.01
    local output = sqrt(labour * province.census) * fertility(province) * know_how * good.factor
    province.output = is_occupied(province) and output * 0.7 or output
  end
end)

local function appeal(good) return good.appetite * sqrt(good.basePrice / good.price) end

local function pay_wages(nation, unspent)
  local own, trades, incomes, net = nation.provinces, nation.trades, 0, 1 - nation.taxRate
  for p = 1, #own do
    local province = own[p]
    local family, good, payroll, people = province.pops, province.tradeGood, 0, 0
    local takings = province.output * good.factor
    for i = 1, #family do
      local pop = family[i]
      payroll, people = payroll + pop.size * PAY[pop.popType], people + pop.size
    end
    province.wage = takings / people
    local net_pay = takings / payroll * net
    for i = 1, #family do
      local pop = family[i]
      pop.savings = pop.savings * unspent + net_pay * pop.size * PAY[pop.popType]
    end
    incomes = incomes + takings
    local trade = trades[good.id]
    if trade then
      trade.earnings = trade.earnings + takings
    else
      last_trade_id = last_trade_id + 1
      trades[good.id] = { id = last_trade_id, nation = nation, good = good, earnings = takings }
    end
  end
  nation.money = nation.money + incomes * nation.taxRate
end

phase("rule `market`", 1, function()
  local budget, all_appeal, spent = all_savings() * SPENDING, 0, 0
  for g = 1, #goods do
    goods[g].supply = 0
    all_appeal = all_appeal + appeal(goods[g])
  end
  for p = 1, #provinces do
    local good = provinces[p].tradeGood
    good.supply = good.supply + provinces[p].output
  end
  for g = 1, #goods do
    local good = goods[g]
    local supply, demand = good.supply, budget * appeal(good) / all_appeal / good.price
    local sales = min(supply, demand) * good.price
    spent, good.demand, good.factor = spent + sales, demand, sales / supply
    good.price = clamp(good.price * (1 + PRICE_SPEED * (demand - supply) / (demand + supply)), 0.1, 200)
  end
  local unspent = 1 - SPENDING * spent / budget
  for n = 1, #nations do pay_wages(nations[n], unspent) end
end)

local CHANGES, NEW_GOOD = sites("rule `investment`")
phase("rule `investment`", 12, function()
  local changes, choice = mix(key, CHANGES), mix(key, NEW_GOOD)
  for g = 1, #goods do goods[g].factor = goods[g].appetite * (goods[g].price * goods[g].yield) ^ 3 end
  for p = 1, #provinces do
    local province = provinces[p]
    if unit(changes, province) * 50 < 1 then
      province.tradeGood = weighted(goods, "factor", unit(choice, province))
    end
  end
end)

-- The state ---------------------------------------------------------------------------------------

local staff, per_head = { 0, 0, 0, 0, 0 }, { 0, 0, 0, 0, 0 }

local function count_staff(nation)
  staff[FARMER], staff[LABOURER], staff[ARTISAN], staff[CLERK], staff[SOLDIER] = 0, 0, 0, 0, 0
  local own = nation.provinces
  for p = 1, #own do
    local family = own[p].pops
    for i = 1, #family do
      local pop = family[i]
      staff[pop.popType] = staff[pop.popType] + pop.size
    end
  end
end

local function pay_out(nation, work, amount)
  per_head[work] = 0
  if staff[work] > 0 then
    nation.money = nation.money - amount
    per_head[work] = amount / staff[work]
  end
end

phase("rule `spending`", 1, function()
  for n = 1, #nations do
    local nation = nations[n]
    local outlay, own = nation.money * OUTLAY, nation.provinces
    count_staff(nation)
    pay_out(nation, CLERK, outlay * nation.schooling)
    pay_out(nation, SOLDIER, outlay * 0.25)
    pay_out(nation, FARMER, outlay * (0.75 - nation.schooling))
    for p = 1, #own do
      local family = own[p].pops
      for i = 1, #family do
        local pop = family[i]
        pop.savings = pop.savings + per_head[pop.popType] * pop.size
      end
    end
  end
end)

phase("rule `schools`", 1, function()
  for n = 1, #nations do
    local nation = nations[n]
    count_staff(nation)
    local people = staff[FARMER] + staff[LABOURER] + staff[ARTISAN] + staff[CLERK] + staff[SOLDIER]
    -- The last bit of literacy decides ties in `promotion`, so it is computed exactly as Ordain does.
    local aim = rounded(15 + 85 * nation.schooling, 100) + 150 * (staff[CLERK] / people)
    nation.literacy = clamp(nation.literacy + (aim - nation.literacy) / 120, 0, 100)
  end
end)

local WHIM, PEACETIME = sites("rule `budget`")
phase("rule `budget`", 12, function()
  local whim, peacetime = mix(key, WHIM), mix(key, PEACETIME)
  for n = 1, #nations do
    local nation = nations[n]
    local people, anger = census(nation)
    local aim = nation.ambition - 0.15 + 0.3 * unit(whim, nation)
    nation.schooling = rounded(clamp(trend(nation.schooling, aim, 3), 0, 0.75), 100)
    local wanted = nation.war and 0.35 or 0.1 + 0.15 * unit(peacetime, nation)
    nation.taxRate = rounded(clamp(trend(nation.taxRate, wanted - anger / people / 100, 3), 0.05, 0.4), 1000)
  end
end)

-- The people --------------------------------------------------------------------------------------

phase("rule `mood`", 1, function()
  local people, savings = 0, 0
  for i = 1, #pops do people, savings = people + pops[i].size, savings + pops[i].savings end
  local heads_per_coin = people / savings
  for p = 1, #provinces do
    local province = provinces[p]
    local nation, family = province.controllingNation, province.pops
    local burden, learning = 5 * nation.taxRate + (is_occupied(province) and 3 or 0), nation.literacy / 15
    for i = 1, #family do
      local pop = family[i]
      if pop.size > 0 then
        local hardship = max(1.2 - pop.savings / pop.size * heads_per_coin, 0)
        local anger = (5 * hardship + burden) * (0.5 + pop.conciousness * 0.1)
        pop.militancy = clamp(trend(pop.militancy, anger, 12), 0, 10)
        pop.conciousness = clamp(trend(pop.conciousness, learning + pop.militancy * 0.25, 48), 0, 10)
      end
    end
  end
end)

-- Takes people out of a pop, and gives the savings that go with them.
local function lose(pop, people)
  local purse = pop.savings * people / max(pop.size, 1)
  pop.size, pop.savings = pop.size - people, pop.savings - purse
  return purse
end

local function gain(pop, people, purse) pop.size, pop.savings = pop.size + people, pop.savings + purse end

local shares = { 0, 0, 0, 0, 0.03 }
phase("rule `promotion`", 1, function()
  for n = 1, #nations do
    local own, literacy = nations[n].provinces, nations[n].literacy
    shares[FARMER], shares[LABOURER] = 0.66 - 0.004 * literacy, 0.2 + 0.001 * literacy
    shares[ARTISAN], shares[CLERK] = 0.1 + 0.0015 * literacy, 0.01 + 0.0015 * literacy
    for p = 1, #own do
      local family = own[p].pops
      local heads, wanted, least_surplus, movers, purse = population(family), 1, huge, 0, 0
      for i = 1, #family do
        local pop = family[i]
        local surplus = pop.size - heads * shares[pop.popType]
        if surplus < least_surplus then wanted, least_surplus = i, surplus end
        local people = floor(RETRAINING * surplus)
        if people > 0 then movers, purse = movers + people, purse + lose(pop, people) end
      end
      if movers > 0 then gain(family[wanted], movers, purse) end
    end
  end
end)

-- All leave at once, so each sees the size that its hosts had before any arrived.
local hosts, host_sizes = {}, {}
local function migrate(goal)
  clear(hosts)
  for _, pop in ipairs(goal.pops) do hosts[pop.popType], host_sizes[pop.popType] = pop, pop.size end
  for s = 1, 3 do
    if not least[s] then return end
    local family = least[s].pops
    for i = 1, #family do
      local pop = family[i]
      local host = hosts[pop.popType]
      if host then
        local people = floor(MOBILITY * min(pop.size, host_sizes[pop.popType]))
        gain(host, people, lose(pop, people))
        globals.migrants = globals.migrants + people
      end
    end
  end
end

local HIRING, LEAVING = sites("rule `migration`")
phase("rule `migration`", 1, function()
  local hiring, leaving = mix(key, HIRING), mix(key, LEAVING)
  for n = 1, #nations do
    local nation = nations[n]
    local own = nation.provinces
    local goal = weighted(own, "census", unit(hiring, nation))
    if goal then
      local lots, low_wage = mix(leaving, nation.salt), 0.9 * goal.wage
      forget_least()
      for p = 1, #own do
        if own[p].wage < low_wage then keep_least(own[p], unit(lots, own[p])) end
      end
      migrate(goal)
    end
  end
end)

-- War ---------------------------------------------------------------------------------------------

local scratch = {}

local URGE, OPPONENT = sites("rule `outbreak`")
phase("rule `outbreak`", 1, function()
  local urge = mix(key, URGE)
  for n = 1, #nations do
    local us = nations[n]
    if not us.war and unit(urge, us) * (12 * YEARS_OF_PEACE) < 1 then
      clear(scratch)
      for _, them in ipairs(nations) do
        if them.continent == us.continent and not them.war and them ~= us then add(scratch, them) end
      end
      local them = scratch[floor(unit(mix(key, OPPONENT), us) * #scratch) + 1]
      if them then
        local id = globals.warsFought + 1
        local war = add(wars, { id = id, salt = salt(id), attacker = us, defender = them, months = 0 })
        globals.warsFought, us.war, them.war, them.feverEnds = id, war, war, tick + 12
      end
    end
  end
end)

local function power(nation)
  local total, own = 0, nation.units
  for i = 1, #own do total = total + attack(own[i]) * own[i].strength * sqrt(own[i].speed) end
  return total
end

local TARGET, SIEGE = sites("effect `advance`")
local function advance(winner, loser, call)
  local own = loser.provinces
  for p = 1, #own do
    if is_occupied(own[p]) then return hand_over(own[p], winner) end
  end
  local lots = mix(mix(call, TARGET), loser.salt)
  forget_least()
  for p = 1, #own do
    if own[p] ~= loser.capital then keep_least(own[p], unit(lots, own[p])) end
  end
  local target = least[1]
  if target and unit(mix(mix(call, SIEGE), loser.salt), target) * (1 + target.fortLevel) < 1 then
    hand_over(target, winner)
  end
end

local BATTLE, WON, LOST = sites("rule `campaign`")
phase("rule `campaign`", 1, function()
  for _, war in ipairs(wars) do
    war.months = war.months + 1
    local attacking = power(war.attacker)
    if (attacking + power(war.defender)) * unit(mix(key, BATTLE), war) < attacking then
      advance(war.attacker, war.defender, mix(mix(key, WON), war.salt))
    else
      advance(war.defender, war.attacker, mix(mix(key, LOST), war.salt))
    end
  end
end)

local CESSION = sites("effect `settle`")
local function settle(side, call)
  local cession, own = mix(mix(call, CESSION), side.salt), side.provinces
  for p = #own, 1, -1 do
    local province = own[p]
    local owner = province.owningNation
    if owner ~= side then
      if unit(cession, province) * 4 < 1 then
        province.owningNation = side
        globals.provincesCeded = globals.provincesCeded + 1
        side.prestige, owner.prestige = side.prestige + 2, max(owner.prestige - 1, 0)
      else
        hand_over(province, owner)
      end
    end
  end
end

local function demobilise(nation)
  nation.war = false
  for _, soldiers in ipairs(nation.units) do
    if soldiers.strength > 50 then
      -- A new stack replaces the one that ends first.
      local ends = soldiers.veteranEnds
      ends[1], ends[2], ends[3] = ends[2], ends[3], tick + 60
    end
  end
end

local ENDS, FIRST_SIDE, SECOND_SIDE = sites("rule `peace`")
phase("rule `peace`", 1, function()
  local at = 1
  while wars[at] do
    local war = wars[at]
    if war.months > 6 and unit(mix(key, ENDS), war) * 12 < 1 then
      settle(war.attacker, mix(mix(key, FIRST_SIDE), war.salt))
      settle(war.defender, mix(mix(key, SECOND_SIDE), war.salt))
      demobilise(war.attacker)
      demobilise(war.defender)
      table.remove(wars, at)
    else
      at = at + 1
    end
  end
end)

local WEAR = sites("rule `armies`")
phase("rule `armies`", 1, function()
  local wear = mix(key, WEAR)
  for n = 1, #nations do
    local nation = nations[n]
    local own, lots, most, worn = nation.units, mix(wear, nation.salt), nation.war and 0.06 or 0.01, 0
    for i = 1, #own do
      local soldiers = own[i]
      local strength = soldiers.strength * (1 - most * unit(lots, soldiers))
      soldiers.strength = strength
      if strength < 100 - REFIT then
        -- An insertion sort, because LuaJIT does not compile table.sort.
        local at = worn
        while at > 0 and scratch[at].strength > strength do
          scratch[at + 1] = scratch[at]
          at = at - 1
        end
        scratch[at + 1], worn = soldiers, worn + 1
      end
    end
    local supplies = nation.supplies * 0.9 + REFIT * sqrt(#own) * 3 * nation.taxRate
    for i = 1, worn do
      if supplies < REFIT then break end
      supplies, scratch[i].strength = supplies - REFIT, scratch[i].strength + REFIT
    end
    nation.supplies = supplies
  end
end)

-- The yearbook ------------------------------------------------------------------------------------

local function dearness(good) return good.price / good.basePrice end

phase("rule `statistics`", 1, function()
  local people, anger, learning, money, appetite, prices = 0, 0, 0, all_savings(), 0, 0
  for n = 1, #nations do
    local nation = nations[n]
    local heads, national_anger = census(nation)
    people, anger = people + heads, anger + national_anger
    learning, money = learning + nation.literacy * heads, money + nation.money
  end
  for _, good in ipairs(goods) do
    appetite, prices = appetite + good.appetite, prices + dearness(good) * good.appetite
  end
  globals.worldPopulation, globals.worldMoney = people, rounded(money, 1)
  globals.worldLiteracy, globals.worldUnrest = rounded(learning / people, 10), rounded(anger / people, 100)
  globals.priceLevel = rounded(prices / appetite, 100)
end)

phase("rule `honours`", 12, function()
  for _, nation in ipairs(nations) do nation.prestige = trend(nation.prestige, nation.literacy / 5, 10) end
  for g = 1, #goods do
    forget_least()
    for n = 1, #nations do
      local trades = nations[n].trades
      local trade = trades[g]
      if trade then
        keep_least(nations[n], -trade.earnings)
        trade.earnings = trade.earnings * 0.25
        if trade.earnings < 1000 then trades[g] = nil end
      end
    end
    for place = 1, 3 do
      if least[place] then least[place].prestige = least[place].prestige + 1 end
    end
  end
end)

phase("rule `yearbook`", 12, function()
  globals.year = globals.year + 1
  local dearest, occupied = goods[1], 0
  for _, good in ipairs(goods) do
    if dearness(good) > dearness(dearest) then dearest = good end
  end
  for p = 1, #provinces do
    if is_occupied(provinces[p]) then occupied = occupied + 1 end
  end
  add(messages, string.format("Year %d: literacy %.1f%%, wars %d, occupied %d, %s at %.0f%% of par",
    globals.year, globals.worldLiteracy, #wars, occupied, dearest.name, 100 * dearness(dearest)))
end)

phase("rule `autosave`", 120, function() add(messages, "saveGame(" .. globals.year .. ")") end)

-- Events ------------------------------------------------------------------------------------------

local function can_be_blighted(province) return province.census > 3000000 and province.tradeGood == grain end

-- Puts into `scratch` the provinces that blight strikes in this tick, in canonical order.
-- Nothing else in this twin knows how Ordain draws an event that has a `mean`.
local BLIGHT_MEAN = site("the mean of event `blight`", 0)
local provinces_by_id = {}
for _, province in ipairs(provinces) do provinces_by_id[province.id] = province end

local function draw_blighted()
  clear(scratch)
  draws.struck(mix(key, BLIGHT_MEAN), 400, #provinces, function(id)
    local province = provinces_by_id[id]
    if province and can_be_blighted(province) then add(scratch, province) end
  end)
  table.sort(scratch, function(a, b)
    if a.controllingNation == b.controllingNation then return a.id < b.id end
    return a.controllingNation.id < b.controllingNation.id
  end)
end

local BLIGHT_OPTION = site("event `blight`", 0xffffffff)
phase("event `blight`", 1, function()
  draw_blighted()
  for _, province in ipairs(scratch) do
    add(messages, "Blight in " .. province.name)
    local nation, relief = province.controllingNation, population(province.pops) / 4
    province.blightEnds = tick + 6
    if nation.money > relief and unit(mix(mix(key, 0ULL), BLIGHT_OPTION), province) < 0.75 then
      nation.money, province.blightLoss = nation.money - relief, 10
      for _, pop in ipairs(province.pops) do pop.savings = pop.savings + pop.size / 4 end
    else
      province.blightLoss = 30
      add(riots, { due = tick + 3, province = province, anger = 2 })
    end
  end
end)

phase("event `bread_riot`", 1, function()
  while riots[1] and riots[1].due <= tick do
    local riot = table.remove(riots, 1)
    if tick < riot.province.blightEnds then
      add(messages, "Bread riots in " .. riot.province.name)
      for _, pop in ipairs(riot.province.pops) do
        if pop.popType ~= SOLDIER then pop.militancy = min(pop.militancy + riot.anger, 10) end
      end
    end
  end
end)

-- The host ----------------------------------------------------------------------------------------

local function start_tick(number)
  tick, key = number, draws.of_tick(seed, number)
  clear(messages)
end

local function read(kind, field)
  local trades = {}
  for _, nation in ipairs(nations) do
    for _, trade in pairs(nation.trades) do add(trades, trade) end
  end
  local kinds = {
    Good = goods, Nation = nations, Province = provinces, Pop = pops, Unit = units, Trade = trades,
    War = wars, global = { globals },
  }
  local stat, values = ({ fertility = fertility, attack = attack })[field], {}
  for _, entity in ipairs(kinds[kind]) do
    local value = stat and stat(entity) or entity[field]
    if value == false then value = 0 end
    values[entity.id] = type(value) == "table" and value.id or value
  end
  return values
end

return start_tick, phases, read

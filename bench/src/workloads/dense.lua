local min, max = math.min, math.max

-- The poor are scattered at random, so a branch on poverty is often mispredicted and leaves the
-- trace. Scaling the shortfall far past both bounds chooses between them without one.
local STEEP = 1e300

local function tables(world)
  local pops = world.Pop
  for i = 1, #pops do
    local pop = pops[i]
    local size, money = pop.size, pop.money
    money = money + (size * 0.02 * (1 + pop.literacy) - min(money * 0.01, 5))
    pop.money = money
    local change = min(max((size * 0.1 - money) * STEEP - 1, -0.02), 0.05)
    pop.militancy = min(max(pop.militancy + change, 0), 10)
  end
end

local function ffi(world)
  local pops = world.Pop
  local sizes, literacy, moneys, militancy = pops.size, pops.literacy, pops.money, pops.militancy
  for i = 0, pops.count - 1 do
    local size, money = sizes[i], moneys[i]
    money = money + (size * 0.02 * (1 + literacy[i]) - min(money * 0.01, 5))
    moneys[i] = money
    local change = min(max((size * 0.1 - money) * STEEP - 1, -0.02), 0.05)
    militancy[i] = min(max(militancy[i] + change, 0), 10)
  end
end

return { tables = tables, ffi = ffi }

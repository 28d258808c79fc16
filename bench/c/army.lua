-- The twin of army.ord. A unit lists just the modifiers that it has.
local veteran, drilled, hungry = { add = 2.0 }, { percent = 25.0 }, { percent = -10.0 }
local inspired = { factor = 1.5 }

local function enlist(n)
  local held = {}
  if n % 2 == 0 then held[#held + 1] = veteran end
  if n % 3 ~= 0 then held[#held + 1] = { add = -(n % 4) } end
  if n % 5 ~= 0 then held[#held + 1] = drilled end
  if n % 7 < 3 then held[#held + 1] = hungry end
  if n % 11 < 6 then held[#held + 1] = inspired end
  for _, modifier in ipairs(held) do
    modifier.add, modifier.percent = modifier.add or 0.0, modifier.percent or 0.0
    modifier.factor = modifier.factor or 1.0
  end
  return { hp = 1000.0, morale = 50.0, armour = n % 7, attack = 8 + n % 5, modifiers = held }
end

-- Comparisons are quicker than calls of math.max and math.min.
local function strike(unit, damage)
  local harm, morale = damage - unit.armour, unit.morale - damage / 64
  unit.hp = unit.hp - (harm > 1 and harm or 1.0)
  unit.morale = morale < 0 and 0.0 or morale > 100 and 100.0 or morale
end

local function threat(unit, range)
  return (unit.hp < 500 and unit.morale / 2 or unit.morale) + unit.armour * range
end

local function attack(unit)
  local held, total, percent, factor = unit.modifiers, unit.attack, 0.0, 1.0
  for at = 1, #held do
    local modifier = held[at]
    total, percent, factor = total + modifier.add, percent + modifier.percent, factor * modifier.factor
  end
  total = percent > -100 and total * (1 + percent / 100) * factor or 0.0
  return total < 0 and 0.0 or total > 100 and 100.0 or total
end

local units = {}
for n = 1, ... do units[n] = enlist(n - 1.0) end
return units, strike, threat, attack

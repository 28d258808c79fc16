-- What a civilisation learns and adopts, what it pays, and how it stands with the others.

local function research(civ, draw_key)
  for _, tech in ipairs(techs) do
    if is_next(civ.known, tech) then offer(tech, 1000 / tech.cost) end
  end
  civ.studying = take_any(draw_key, civ) or false
end

local function adopt(civ, draw_key)
  local cost = 25 * (1 + civ.policy_count) ^ 2
  if civ.heritage < cost then return end
  for _, policy in ipairs(policies) do
    if is_next(civ.policies, policy) then offer(policy, 1) end
  end
  local policy = take_any(draw_key, civ)
  if policy then
    civ.heritage = civ.heritage - cost
    enact(civ, policy)
  end
end

-- Puts two civilisations into a mutual set, or takes them out of it, and keeps its count.
local function relate(a, b, set, count, are_related)
  if (a[set][b] or false) == are_related then return end
  local change = are_related and 1 or -1
  a[set][b], b[set][a] = are_related or nil, are_related or nil
  a[count], b[count] = a[count] + change, b[count] + change
end

local function set_war(a, b, are_enemies) relate(a, b, "enemies", "wars", are_enemies) end
local function set_friendship(a, b, are_friends) relate(a, b, "friends", "friend_count", are_friends) end

local function pay(from, to, gold) from.treasury, to.treasury = from.treasury - gold, to.treasury + gold end

-- Sets `army` to the civilisation's might, in hundredths.
local function count_army(civ)
  local own, total = civ.units, 0
  for i = 1, #own do total = total + own[i].type.strength * own[i].hp end
  civ.army = total
end

local function lead(us, other) return us.army / (100 + other.army) end

local function are_strangers(us, other)
  return other ~= us and not us.enemies[other] and not us.friends[other]
end

-- The actions toward another civilisation. The weight of an offer that is not open is 0.
local OVERTURES = {
  {
    weight = function(us, other)
      if tick < us.truce_ends or not are_strangers(us, other) then return 0 end
      if not us.capital or not other.capital then return 0 end
      local urge = us.zeal * 40 * min(max(lead(us, other) - 1, 0), 1)
      return urge / gap(us.capital.tile, other.capital.tile) / (1 + 4 * us.wars)
    end,
    take = function(us, other)
      set_war(us, other, true)
      us.campaign_ends = max(us.campaign_ends, tick + 25)
      other.campaign_ends = max(other.campaign_ends, tick + 25)
      add(messages, us.name .. " declares war on " .. other.name)
    end,
  },
  {
    weight = function(us, other)
      return us.enemies[other] and tick >= other.campaign_ends
        and (other.army < 1.5 * us.army or other.zeal < 1) and us.army < 1.5 * other.army and 10 or 0
    end,
    take = function(us, other)
      set_war(us, other, false)
      us.truce_ends, other.truce_ends = tick + 15, tick + 15
      add(messages, us.name .. " makes peace with " .. other.name)
    end,
  },
  {
    weight = function(us, other)
      return are_strangers(us, other) and us.friend_count + other.friend_count == 0 and us.treasury >= 50
        and 0.2 / us.zeal / other.zeal or 0
    end,
    take = function(us, other)
      pay(us, other, 50)
      set_friendship(us, other, true)
    end,
  },
  {
    weight = function(us, other) return us.friends[other] and us.zeal * lead(us, other) / 2 or 0 end,
    take = function(us, other) set_friendship(us, other, false) end,
  },
}

local addressees = {}
local function diplomacy(us, draw_key)
  for _, overture in ipairs(OVERTURES) do
    for _, other in ipairs(civs) do
      addressees[offer_count + 1] = other
      offer(overture, overture.weight(us, other))
    end
  end
  offer(false, 30)
  local overture, at = take_any(draw_key, us)
  if overture then overture.take(us, addressees[at]) end
end

local function gold_of(city, civ)
  local own, gold, share = city.tiles, city.gold + civ.gold, quarantine_share(city)
  for i = 1, #own do
    if own[i].worked then gold = gold + own[i].terrain.gold end
  end
  if city == civ.capital then gold = gold + civ.capital_gold end
  if city.connected then gold, share = gold + 1 + city.size / 2, share + civ.connected_gold_share end
  return with_share(gold, share)
end

local function science_of(city, civ)
  local science = city.science + city.size + (city == civ.capital and civ.capital_science or 0)
  return with_share(science, city.science_share + civ.science_share + 5 * civ.friend_count)
end

local function government()
  if globals.winner then return end
  for _, civ in ipairs(civs) do
    local own = civ.cities
    civ.treasury = civ.treasury - max(0, #civ.units - 2 - civ.free_units - 2 * #own)
    for i = 1, #own do
      local city = own[i]
      civ.treasury = civ.treasury + gold_of(city, civ)
      civ.heritage = civ.heritage + city.culture + civ.culture
      civ.progress = civ.progress + science_of(city, civ)
    end
    local tech = civ.studying
    if tech and civ.progress >= tech.cost then
      civ.progress, civ.studying = civ.progress - tech.cost, false
      learn(civ, tech)
    end
    if civ.treasury < 0 then
      civ.treasury = 0
      local weakest, least = nil, huge
      for _, unit in ipairs(civ.units) do
        local strength = unit.type.strength
        if strength > 0 and strength < least then weakest, least = unit, strength end
      end
      if weakest then destroy_unit(weakest) end
    end
  end
end


-- Events, and the end of the game.

-- Makes the phase of an event. `happen` gets each entity that is struck, and the draw for its option.
local function event(name, mean, last_id, find, happen)
  local title = "event `" .. name .. "`"
  local lottery, option = site("the mean of " .. title, 0), site(title, 0xffffffff)
  local function visit(id)
    local entity = find(id)
    if entity then happen(entity, unit_draw(mix(mix(key, 0ULL), option), entity)) end
  end
  return { title, 1, function()
    if not globals.winner then draws.struck(mix(key, lottery), mean, last_id(), visit) end
  end }
end

local function last_city() return #cities end
local function find_city(id) return cities[id] end
local function last_civ() return last_ids.Civ end

local function find_civ(id)
  for _, civ in ipairs(civs) do
    if civ.id == id then return civ end
  end
end

local good_harvest = event("good_harvest", 150, last_city, find_city, function(city, draw)
  add(messages, "A good harvest in " .. city.name)
  if draw < 0.5 then city.larder = city.larder + 15 else city.feast_ends = tick + 8 end
end)

local plague = event("plague", 250, last_city, find_city, function(city, draw)
  if city.size <= 5 then return end
  add(messages, "Plague in " .. city.name)
  if 3 * draw < 2 then city.quarantine_ends = tick + 5 else city.size = city.size - 2 end
end)

local RIVAL = site("event `incident`", 0)
local incident = event("incident", 120, last_civ, find_civ, function(us, draw)
  if #civs < 2 then return end
  local place = 1 + floor(unit_draw(mix(mix(key, 0ULL), RIVAL), us) * (#civs - 1))
  local rival = civs[civs[place].id < us.id and place or place + 1]
  add(messages, "Herders of " .. rival.name .. " cross our border")
  if draw * (us.zeal + 1) < us.zeal then
    set_friendship(us, rival, false)
    pay(rival, us, 25)
  else
    us.heritage, rival.heritage = us.heritage + 20, rival.heritage + 20
  end
end)

local function count_seats(list)
  local seats = 0
  for i = 1, #list do
    if list[i].is_seat then seats = seats + 1 end
  end
  return seats
end

local function ending()
  if not globals.winner then globals.turns = tick end
  for c = #civs, 1, -1 do
    local civ = civs[c]
    if #civ.cities == 0 and civ.by_role[SETTLER] == 0 then
      add(messages, civ.name .. " has fallen")
      while civ.units[1] do destroy_unit(civ.units[#civ.units]) end
      table.remove(civs, c)
      for _, other in ipairs(civs) do
        set_war(civ, other, false)
        set_friendship(civ, other, false)
      end
    end
  end
  if tick <= 20 then return end
  local all = count_seats(cities)
  for _, civ in ipairs(civs) do
    local own = count_seats(civ.cities)
    if own >= 2 and 3 * own >= 2 * all then win(civ, "conquest") end
  end
end


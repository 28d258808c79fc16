-- The searches over the map. Each marks the tiles that it reaches with its own number.

local function gap(a, b)
  local across, down = b.q - a.q, b.r - a.r
  return max(abs(across), abs(down), abs(across + down))
end

local searches, reached = 0, {}

-- Makes a search that fills `reached` with the tiles within so many steps, nearest first, and returns
-- their count. Each is compiled from a text of its own, so that it gets traces of its own.
local function reach_over(edges, is_open)
  return assert(loadstring(string.format([[
    local reached, next_search = ...
    return function(start, steps, town)
      local mark, count, done = next_search(), 1, 0
      start.mark, reached[1] = mark, start
      while steps > 0 and done < count do
        local first = done + 1
        done, steps = count, steps - 1
        for at = first, done do
          local edges = reached[at].%s
          for i = 1, #edges do
            local tile = edges[i]
            if tile.mark ~= mark and (%s) then
              count = count + 1
              tile.mark, reached[count] = mark, tile
            end
          end
        end
      end
      return count
    end]], edges, is_open)))(reached, function()
    searches = searches + 1
    return searches
  end)
end

local reach_near = reach_over("near", "true")
local reach_land = reach_over("land", "true")
local reach_roads = reach_over("near", "tile.road")
local reach_unclaimed = reach_over("near", "not tile.owner or tile.owner == town")

-- Dijkstra's algorithm with a bucket for each cost in half moves, as in map.rs.
local buckets = {}
for cost = 0, 7 do buckets[cost] = { [0] = 0 } end

local function flood(start, goal)
  searches = searches + 1
  local mark, band, buckets = searches, bit.band, buckets -- luacheck: ignore 431
  for cost = 1, 7 do buckets[cost][0] = 0 end
  start.mark, buckets[0][0], buckets[0][1] = mark, 1, start
  local cost, waiting = 0, 1
  while waiting > 0 do
    local bucket = buckets[band(cost, 7)]
    for at = 1, bucket[0] do
      local from = bucket[at]
      local land = from.land
      for i = 1, #land do
        local tile = land[i]
        if tile.mark ~= mark then
          tile.mark, tile.from = mark, from
          local later = buckets[band(cost + 2 * tile.toll, 7)]
          local count = later[0] + 1
          later[0], later[count], waiting = count, tile, waiting + 1
        end
      end
      if goal.mark == mark then return true end
    end
    waiting, cost = waiting - bucket[0], cost + 1
    bucket[0] = 0
  end
  return false
end

-- Fills `way` with the cheapest way over land, last step first and without `start`, and returns its
-- length.
local function path(start, goal, way)
  if start == goal or not flood(start, goal) then return 0 end
  local steps, tile = 0, goal
  while tile ~= start do
    steps = steps + 1
    way[steps], tile = tile, tile.from
  end
  return steps
end


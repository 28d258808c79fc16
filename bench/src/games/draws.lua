-- Ordain's keyed draws, as in draws.rs. Keys are 64-bit integers, which LuaJIT has only in its FFI.
local site_halves = ...
local ffi = require("ffi")
local band, bor, bxor, lshift, rshift = bit.band, bit.bor, bit.bxor, bit.lshift, bit.rshift
local pun = ffi.new("union { double number; uint64_t bits; }")
local draws = {}

local function scramble(bits)
  bits = bits + 0x9e3779b97f4a7c15ULL
  bits = bxor(bits, rshift(bits, 30)) * 0xbf58476d1ce4e5b9ULL
  bits = bxor(bits, rshift(bits, 27)) * 0x94d049bb133111ebULL
  return bxor(bits, rshift(bits, 31))
end

-- Mixes a key with a site, or with the salt of an entity.
local function mix(key, salt)
  return band(scramble(bxor(key, salt)), 0xbfffffffffffffffULL)
end
draws.mix = mix

function draws.site(declaration, ordinal)
  local high, low = site_halves(declaration, ordinal)
  return bor(lshift(high + 0ULL, 32), low + 0ULL)
end

function draws.salt(id)
  pun.number = id
  return pun.bits
end

function draws.of_tick(seed, tick)
  return mix(scramble(bxor(scramble(seed + 0ULL), tick + 0ULL)), 0ULL)
end

-- The draw of an entity under a key: uniform from 0 up to, but not including, 1.
function draws.unit(key, entity)
  pun.bits = bor(band(mix(key, entity.salt), 0xfffffffffffffULL), 0x3ff0000000000000ULL)
  return pun.number - 1
end

-- The ids that an event with this whole mean time strikes, in the blocks that reach `last_id`.
function draws.struck(key, mean, last_id, visit)
  local log_miss, index = math.log(1 - 1 / mean), {}
  for block = 0, math.ceil(last_id / mean) - 1 do
    local own, passed, draw = mix(key, draws.salt(block)), 0, 0
    while true do
      index.salt = draws.salt(draw)
      passed = passed + math.floor(math.log(1 - draws.unit(own, index)) / log_miss) + 1
      if passed > mean then break end
      visit(block * mean + passed)
      draw = draw + 1
    end
  end
end

return draws

#pragma once

// The device's side of the shadow probe. A cell sums up who has touched some bytes since the last
// barrier, and how. It changes by compare-and-swap, so of two rivals the second always sees the
// first, whatever their timing. Constants come from the namespace `cell`.

namespace clscope::instrument {

constexpr auto shadowCommonCode = R"(
#define _CS_KINDS (_CS_READ | _CS_WRITTEN | _CS_ATOMIC)
#define _CS_MIXED 1u

_CS_INLINE bool _cs_clashes(uint old, uint mine, uint whoMask, uint epochMask) {
  uint both = old | mine;
  return (old & _CS_KINDS) && !((old ^ mine) & epochMask) && (((old ^ mine) & whoMask) | (old & _CS_MANY)) &&
         ((both & _CS_WRITTEN) || (both & (_CS_READ | _CS_ATOMIC)) == (_CS_READ | _CS_ATOMIC));
}

_CS_INLINE uint _cs_next(uint old, uint mine, uint whoMask, uint epochMask) {
  uint initialized = (old | mine) & _CS_INITIALIZED;
  if (!(old & _CS_KINDS) || ((old ^ mine) & epochMask)) return mine | initialized;
  if (!(((old ^ mine) & whoMask) | (old & _CS_MANY)))
    return (mine & ~old & _CS_WRITTEN ? mine : old) | ((old | mine) & _CS_KINDS) | initialized;
  // After a clash, "many" must still mean that several did what the flags say.
  bool alike = (old & mine & _CS_WRITTEN) || !_cs_clashes(old, mine, whoMask, epochMask);
  return old | initialized | (alike ? _CS_MANY : 0);
}

_CS_INLINE uint _cs_hash(__private uchar* bytes, uint count) {
  if (!bytes) return _CS_MIXED;
  uint hash = 2166136261u;
  #define _CS_MIX(i) if (i < count) hash = (hash ^ bytes[i]) * 16777619u;
#define _CS_MIX4(i) _CS_MIX(i) _CS_MIX(i + 1) _CS_MIX(i + 2) _CS_MIX(i + 3)
  _CS_MIX4(0) _CS_MIX4(4) _CS_MIX4(8) _CS_MIX4(12)
  return (hash ^ hash >> 16) << 2 | 2;
}

_CS_INLINE void _cs_fenced(__private _cs_State* _cs, uint site, uint flags) {
  if (_cs->waiting) return;
  if (flags & CLK_LOCAL_MEM_FENCE) ++_cs->localEpoch;
  if (flags & CLK_GLOBAL_MEM_FENCE) ++_cs->globalEpoch;
  if (_cs->localEpoch == _CS_EPOCHS || _cs->globalEpoch == _CS_EPOCHS)
    _cs_fault(_cs, site, _CS_TOO_MANY_BARRIERS, 0, _CS_EPOCHS, 0, 0);
}
)";

/// Compiled once for each address space, as _CS_TOUCH, with _CS_SPACE and _CS_SWAP. Returns what
/// the cell held. With _CS_VALUES, the next word tells whether all who wrote agreed on the value.
constexpr auto shadowTouchCode = R"(
_CS_INLINE uint _CS_TOUCH(__private _cs_State* _cs, volatile _CS_SPACE uint* cell, uint mine, uint whoMask,
                          uint epochMask, uint site, uint id, size_t offset, uint rival,
                          __private uchar* value, uint granule) {
  if (_CS_VALUES && (mine & _CS_WRITTEN)) {
    uint epoch = mine & epochMask, hash = (_cs_hash(value, granule) & ~epochMask) | epoch;
    for (uint held = cell[1], seen;; held = seen) {
      uint next = !held || (held & epochMask) != epoch || held == hash ? hash : _CS_MIXED | epoch;
      if (next == held || (seen = _CS_SWAP(cell + 1, held, next)) == held) break;
    }
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  uint old = *cell;
  for (uint seen;; old = seen) {
    uint next = _cs_next(old, mine, whoMask, epochMask);
    if (next == old || (seen = _CS_SWAP(cell, old, next)) == old) break;
  }
  if (_cs_clashes(old, mine, whoMask, epochMask)) {
    uint fault = ((old | mine) & _CS_KINDS) == _CS_WRITTEN ? _CS_WRITE_RACE : _CS_RACE;
    if (_CS_VALUES && fault == _CS_WRITE_RACE) {
      mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      if (!(cell[1] & _CS_MIXED)) fault = _CS_SAME_VALUE;
    }
    _cs_fault(_cs, site, fault, id, offset, old, rival);
  }
  return old;
}
)";

} // namespace clscope::instrument

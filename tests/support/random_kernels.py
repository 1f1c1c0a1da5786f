"""Random kernels that are valid, free of races and faults, and give the same outputs every time.

Arithmetic is unsigned or exactly rounded, indices are reduced into range, and each work-item writes
only what it owns. An operand's side effect falls on a counter that nothing else in its statement
touches.
"""

import random

ITEMS, GROUP, OWNED = 32, 8, 16
OUTPUTS = ["out", "records", "vectors", "totals"]
LAUNCH = {
    "global": [ITEMS],
    "local": [GROUP],
    "args": {
        "in": "256:random",
        "table": "16:random",
        "out": f"{ITEMS * OWNED}:range",
        "records": f"{ITEMS}:random",
        "vectors": f"{ITEMS}:random",
        "totals": "4:zeros",
        "spare": GROUP,
        "n": 3,
    },
    "options": ["-w"],
    "repeat": 1,
}

HEAD = f"""
#pragma OPENCL FP_CONTRACT OFF
#define AT(p, i) (p)[(i) % 4]
#define SWAP(a, b) do {{ uint kept = a; a = b; b = kept; }} while (0)
typedef struct {{
  uint key; uchar flag; uint4 lanes; uint list[4]; struct {{ ushort low; }} in;
}} Record;
uint bump(uint* counter) {{ return ++*counter; }}
uint fetch(global const uint* p, uint i) {{ return p[i % 4]; }}
global uint* either(uint n, global uint* a, global uint* b) {{ return n & 1 ? a : b + 1; }}
void put(global uint* p, uint value) {{ if (value & 4) return; *p++ = value; *p ^= value; }}
uint total(const uint* p, uint count) {{
  uint sum = 0;
  for (const uint* end = p + count; p != end; ++p) sum += *p;
  return sum;
}}
Record changed(Record record, uint by) {{
  record.list[by % 4] += by;
  record.lanes.wx ^= by;
  return record;
}}
uint exchange(local uint* tile, uint mine, uint from) {{
  tile[get_local_id(0)] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint theirs = tile[from % {GROUP}];
  barrier(CLK_LOCAL_MEM_FENCE);
  return theirs;
}}
"""

KERNEL = """
kernel void generated(global const uint* in, constant uint* table, global uint* out,
                      global Record* records, global uint4* vectors, global uint* totals,
                      local uint* spare, uint n) {{
  local uint tile[{group}], tally;
  const uint id = get_global_id(0), lane = get_local_id(0), group = get_group_id(0);
  global uint *own = out + id * {owned}, *p = own;
  global Record* mine = &records[id];
  uint a = id, b = in[id], c = n, c0 = 0, c1 = 1, c2 = 2, list[4] = {{1, 2, id, b}}, *q = list;
  uint4 v = vectors[id];
  Record record = *mine;
{together}
{apart}
  own[{owned} - 1] = a ^ b * 3 ^ c * 5 ^ c0 * 7 ^ c1 * 11 ^ c2 * 13 ^ total(list, 4) ^ record.key;
  vectors[id] += v + record.lanes + vload4(0, record.list);
}}
"""

# Each letter in braces is filled in afresh; see Generator.fill. p has at least 4 elements after it.
PLACES = [
    *["a", "b", "c", "*p", "p[{i}]", "*(own + {i})", "AT(own, {e})", "({i})[own + 4]", "list[{i}]"],
    *["*q", "v.x", "v.hi.y", "vectors[id].s2", "mine->lanes.w", "mine->list[{i}]", "mine->key"],
    *["record.key", "record.list[{i}]", "(*mine).in.low", "records[id].flag", "record.lanes.z"],
    *["*either({e}, p, mine->list)", "((global uchar*)own)[{e} % 64]", "({e} & 1 ? own : p)[1]"],
]
LEAVES = ["a", "b", "c", "id", "lane", "n", "1u", "7u", "0x9e3779b9u", "v.y", "*p", "*q"]
EFFECTS = ["{c}++", "--{c}", "({c} += {e})", "bump(&{c})", "({c} = {e}, {c} * 3)"]
VALUES = [
    *["({e} + {e})", "({e} - {e})", "({e} * {e})", "({e} ^ {e})", "({e} >> ({e} & 7))", "(~{e})"],
    *[
        "({e} / ({e} | 1))",
        "({e} % ({e} | 1))",
        "({b} ? {e} : {e})",
        "(uint)({b})",
        "min({e}, {e})",
    ],
    *["(uint)({p})", "(uint)({p})", "in[{e} % 256]", "table[{e} & 15]", "fetch(in + {i}, {e})"],
    *["fetch(p, {e})", "total(list, {i})", "({v}).s3", "(uint)sizeof(in[{e}])", "rotate({e}, {e})"],
    *["as_uint(({e} & 1023) * 0.37f + (float)({e} & 255))", "changed(record, {e}).lanes.x"],
]
VECTORS = [
    *["v", "v.wzyx", "vectors[id].xxzw", "mine->lanes", "(uint4)({e}, v.zx, {e})", "({v} + {v})"],
    *["({v} * {e})", "vload4({i}, in)", "(uint4)(vload3({i}, own), 1)", "*(global uint4*)own"],
    *["({v} > 99u ? {v} : v)", "(uint4)(vload2(1, list), vload2({i}, table))"],
]
CONDITIONS = ["{e} & 1", "{e} % 8 < 5", "({b}) && ({b})", "({b}) || ({b})", "!({b})", "lane < {i}"]
SIMPLE = [
    *["{p} = {e};", "{p} = {e};", "{p} += {e};", "{p} ^= {e};", "({p})++;", "--({p});"],
    *["{p} /= {e} | 1;", "SWAP(a, *p);", "p = own + {i};", "p = either({e}, own + 4, own);"],
    *["p = {b} ? mine->list : own;", "q = {b} ? &list[{i}] : &record.key;", "put(p + 1, {e});"],
    *["v = {v};", "v.zx = ({v}).lo;", "vectors[id].odd += ({v}).hi;", "mine->lanes.wyx = v.xyz;"],
    *["vstore4({v}, {i}, own);", "vstore2(v.yw, 1, list);", "record = changed(*mine, {e});"],
    *["*mine = record;", "atomic_add(&totals[{e} & 1], {e});", "atomic_max(totals + 2, {e});"],
    *["if ({b}) atomic_inc(totals + 3);", "a = atomic_xchg(p, {e});"],
    "{{ float whole; b += as_uint(fract(({e} & 255) * 0.37f, &whole)) + (uint)whole; }}",
]
COMPOUND = [
    "if ({b}) {s}",
    "if ({b}) {{ {s} }} else {s}",
    "for (uint i = 0, end = {i}; i < end; ++i) {{ a += i; {s} if ({b}) continue; {s} }}",
    "{{ uint left = {i}; while (left--) {{ {s} if ({b}) break; {s} }} }}",
    "{{ uint left = {i}; do {s} while (left-- && ({b})); }}",
    "switch ({i}) {{ case 0: {s} case 1: {s} break; default: {s} }}",
    "{{\n{s}\n{s}\n}}",
]
# What a whole group does together.
COLLECTIVE = [
    "a = exchange(tile, {e}, lane + 1);",
    "b ^= exchange(group & 1 ? tile : spare, c, {e});",
    "{{ spare[lane] = {e}; barrier(CLK_LOCAL_MEM_FENCE);"
    f" c += spare[{{e}} % {GROUP}]; barrier(CLK_LOCAL_MEM_FENCE); }}}}",
    f"{{{{ barrier(CLK_GLOBAL_MEM_FENCE); a ^= out[(id ^ 1) * {OWNED} + {{i}}];"
    " barrier(CLK_GLOBAL_MEM_FENCE); }}",
    "{{ if (lane == 0) tally = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(&tally, {e});"
    " barrier(CLK_LOCAL_MEM_FENCE); b += tally; barrier(CLK_LOCAL_MEM_FENCE); }}",
]
UNIFORM = [
    "for (uint round = 0; round < n; ++round) {{\n{s}\n{g}\n}}",
    "if (group % 2 == 0) {{\n{g}\n}}",
    "if (group == n) return;",
]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []

    def fill(self, templates, depth):
        """One of the templates, with an expression, index, boolean, vector, place, counter,
        statement or group's statement for each letter."""
        generator = self

        class Letters:
            def __getitem__(self, letter):
                return generator.part(letter, depth - 1)

        template = self.random.choice(templates)
        if "{c}" in template:
            template = template.replace("{c}", self.counters.pop())
        return template.format_map(Letters())

    def part(self, letter, depth):
        chance = self.random.random()
        match letter:
            case "e" if self.counters and chance < 0.15:
                return self.fill(EFFECTS, depth)
            case "e":
                return self.fill(VALUES if depth > 0 else LEAVES, depth)
            case "i":
                return f"({self.part('e', depth)} % 4)"
            case "b":
                return self.fill(CONDITIONS if depth > 0 else CONDITIONS[:2], depth)
            case "v":
                return self.fill(VECTORS if depth > 0 else VECTORS[:4], depth)
            case "p":
                return self.fill(PLACES, depth)
            case "g":
                return self.statement(COLLECTIVE, 2)
        if depth > 0 and chance < 0.4:
            return self.statement(COMPOUND, depth)
        return self.statement(SIMPLE, 3)

    def statement(self, templates, depth):
        self.counters = ["c0", "c1", "c2"]
        text = self.fill(templates, depth)
        self.counters = []
        return text


def random_kernel(seed):
    generator = Generator(seed)
    together = [generator.part("s", 2) for _ in range(5)]
    together += [generator.part("g", 2), generator.statement(UNIFORM, 2)]
    apart = [generator.part("s", 2) for _ in range(5)]
    apart.append(generator.statement(["if (({b}) && lane > 4) return;"], 2))
    for statements in (together, apart):
        generator.random.shuffle(statements)
    return HEAD + KERNEL.format(
        group=GROUP, owned=OWNED, together="\n".join(together), apart="\n".join(apart)
    )

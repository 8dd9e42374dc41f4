"""Seeded inputs for property tests."""

import json

_BITS = [
    *("src/components/", "tests/unit/", "2026-03-01 ", "12:00:01 ", "INFO worker ", "    ", "\t"),
    *(
        "a long repeated diagnostic message",
        "Button.rs",
        "42",
        "x",
        ",",
        "value,",
        "\\n",
        "\\",
        '"',
    ),
    *(
        "\r",
        "\x0c",
        "\x00",
        "\u2028",
        "\x85",
        "\ufeff",
        "é",
        "日本語",
        "🙂",
        "§",
        "¶",
        "\U0010ffff",
    ),
    *('[2,"a"]', "sift:lines-v1 [N,prefix] then N lines; prepend prefix", "<|endoftext|>", "×3"),
]
_SCALARS = [
    *("0", "-0", "1.10", "1e400", "1E-2", "12345678901234567890123", "true", "false", "null"),
    *('""', '"null"', '"a b"', '"\\ud800"', '"\\u00e9"', '"é"', '"\\/"', '"[{,:}]"', '"\\\\"'),
    *('"\\"q\\""', '"x\\ny"', '"1"', '"a,b"', '"a|b"', '" padded "', '"\u2028"'),
]


def text(rng):
    """Lines that repeat, share prefixes, and hold everything that a frame must escape."""

    def some(most):
        return "".join(rng.choices(_BITS, k=rng.randint(0, most)))

    stems, lines = [some(5) for _ in range(4)], []
    for _ in range(rng.randint(0, 12)):
        stem, ending = rng.choice(stems), rng.choice(["\n", "\n", "\r\n"])
        most = rng.choice([0, 2])
        lines += [stem + some(most) + ending for _ in range(rng.randint(1, 8))]
    return "".join(lines) + rng.choice(["", "", rng.choice(stems), some(2)])


def json_text(rng):
    """A loosely spaced array or object, often a table."""

    def gap():
        return rng.choice(["", " ", "\n  ", "\r\n\t"])

    def array(items):
        return f"[{gap()}{f'{gap()},{gap()}'.join(items)}{gap()}]"

    def record(keys, depth):
        members = (f"{gap()}{json.dumps(key)}{gap()}:{gap()}{value(depth)}" for key in keys)
        return f"{{{','.join(members)}{gap()}}}"

    def some_keys():
        return rng.sample(["id", "name", "", "a b", "é", 'q"', "rows", "a.b"], rng.randint(0, 4))

    def container(depth):
        shape, size = rng.random(), rng.randint(0, 6)
        if shape < 0.6:
            keys, cells = some_keys(), rng.choice([0, depth - 1])
            ragged = rng.random() < 0.2
            return array(record(some_keys() if ragged else keys, cells) for _ in range(size))
        if shape < 0.8:
            return array(value(depth - 1) for _ in range(size))
        return record(some_keys(), depth - 1)

    def value(depth):
        return container(depth) if depth > 0 and rng.random() < 0.4 else rng.choice(_SCALARS)

    return gap() + container(3) + gap()


def json_lines(rng):
    """One object a line, with keys that come and go."""
    keys = ["at", "level", "_", "3 rows of "]

    def value():
        return rng.choice([*_SCALARS, '{"a": 1}', '[{"b":2},{"b":3},{}]'])

    def record():
        return ", ".join(f'"{key}": {value()}' for key in keys if rng.random() < 0.9)

    return "".join(f"{{{record()}}}" + rng.choice(["\n", "\r\n"]) for _ in range(rng.randint(2, 9)))


def log(rng):
    """Timestamped events of a few kinds, among lines that look like a frame's own."""
    stamps = ["2026-03-01 12:00:%02d,5", "2026-03-01T12:00:%02dZ", "Dec %d 01:02:03"]
    stamp, ending = rng.choice(stamps), rng.choice(["\n", "\r\n"])
    kinds = ["".join(rng.choices([*_BITS, " {} ", " "], k=6)).replace("\0", "") for _ in range(3)]
    odd = ["A 1 2", "B", "", "[1 line ×2]", "A (1 rows): x", "{}"]
    lines = []
    for _ in range(rng.randint(10, 60)):
        event = (
            f"{stamp % rng.choice([1, 1, 1, rng.randrange(60)])} INFO {rng.choice(kinds)} served"
        )
        value = rng.choice(["/a/b", f"{rng.randrange(99)}ms", "/x{}", "{7}"])
        lines.append(rng.choice(odd) if rng.random() < 0.05 else f"{event} id={value}")
    return ending.join(lines) + rng.choice(["", ending])


def json_values(source):
    """Each value in the text, parsed so as to keep key order and the spelling of numbers."""

    def number(spelling):
        return ("number", spelling)

    decoder = json.JSONDecoder(
        parse_int=number, parse_float=number, object_pairs_hook=lambda pairs: ("{}", pairs)
    )
    values = []
    while source := source.strip():
        value, end = decoder.raw_decode(source)
        values.append(value)
        source = source[end:]
    return values

from functools import lru_cache


def static_reader(member):
    """A text is the unit sum of its tokens' vectors, and its logits are cosines with the classes."""
    tensor, info = read_tensors(member["trained"])
    table = tensor("table")
    classes = tensor("head.weight")
    row_of = {int(token): row for row, token in enumerate(tensor("ids"))}
    encode = tokenizer_of(info["tokenizer"], member)

    @lru_cache(maxsize=50_000)
    def rows_of(word):
        return [row_of[token] for token in encode(f" {word}") if token in row_of]

    def scores_of(text):
        total = table[[row for word in PATTERNS["space"].split(text) if word for row in rows_of(word)]].sum(axis=0)
        cosines = classes @ total / (np.linalg.norm(total) or 1)
        return {"logits": info["scale"] * cosines, "closeness": cosines.max()}

    return lambda rows: [scores_of(row["text"]) for row in rows]


READERS["static"] = static_reader

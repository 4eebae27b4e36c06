def best_path(emissions, moves, opening, closing):
    """Viterbi's algorithm."""
    scores = opening + emissions[0]
    sources = []
    for emission in emissions[1:]:
        arriving = scores[:, None] + moves
        sources.append(arriving.argmax(axis=0))
        scores = arriving.max(axis=0) + emission
    path = [int((scores + closing).argmax())]
    for source in reversed(sources):
        path.append(int(source[path[-1]]))
    return path[::-1]


def log_sum(scores, axis=None):
    top = scores.max(axis=axis, keepdims=True)
    return np.squeeze(top + np.log(np.exp(scores - top).sum(axis=axis, keepdims=True)), axis)


SYNONYMS = dict(MANIFEST.get("hashedSynonyms", []))


def mention_of(text, start, end, kind):
    """A tag may have a role after its type."""
    mention = {"start": start, "end": end, **dict(zip(["type", "role"], kind.split("\x1f"))), "text": text[start:end]}
    key = trimmed(mention["text"]).lower()
    value = SYNONYMS.get(short_hash(utf16(key)), mention["text"])
    value = SYNONYMS.get(short_hash(utf16(f"{key}\n{mention['type']}")), value)
    return mention if value == mention["text"] else {**mention, "value": value}


def spans_head(row, scores, scaling, threshold):
    """A mention's probability is that of its exact extent and type, by the forward-backward algorithm."""
    tokens = tokens_of(row)
    if not tokens:
        return {"spans": []}
    # The last tag stands before and after the sentence.
    emissions = scores["emissions"][:, :-1]
    moves = scores["transitions"][:-1, :-1]
    opening = scores["transitions"][-1, :-1]
    closing = scores["transitions"][:-1, -1]
    path = best_path(emissions, moves, opening, closing)

    before = [opening + emissions[0]]
    for emission in emissions[1:]:
        before.append(log_sum(before[-1][:, None] + moves, 0) + emission)
    after = [closing]
    for emission in emissions[:0:-1]:
        after.append(log_sum(moves + emission + after[-1], 1))
    after.reverse()
    total = log_sum(before[0] + after[0])

    spans = []
    for first, tag in enumerate(path):
        if not TAGS[tag].startswith("B-"):
            continue
        kind = TAGS[tag][2:]
        inside = TAGS.index(f"I-{kind}")
        score = before[first][tag]
        last = first
        while last + 1 < len(path) and path[last + 1] == inside:
            score += moves[path[last], inside] + emissions[last + 1, inside]
            last += 1
        if last + 1 == len(path):
            score += closing[path[last]]
        else:
            score += log_sum(np.delete(moves[path[last]] + emissions[last + 1] + after[last + 1], inside))
        share = np.clip(np.exp(score - total), 1e-9, 1 - 1e-9)
        odds = np.clip(np.log(share / (1 - share)), -12, 12)
        probability = float(1 / (1 + np.exp(-scaling["slope"] * odds - scaling.get("intercept", 0))))
        if probability >= threshold:
            spans.append({**mention_of(row["text"], tokens[first][0], tokens[last][1], kind), "probability": probability})
    return {"spans": spans}


HEADS["spans"] = spans_head

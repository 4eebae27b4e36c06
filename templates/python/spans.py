from bisect import bisect_right

RULER = {"matchers": [], "usual": [], "shaped": [], "affixes": []}
if "ruler" in MANIFEST["members"][0]:
    RULER = read_tensors(MANIFEST["members"][0]["ruler"])[1]["ruler"]
TYPES = np.array([tag[2:].split("\x1f")[0] for tag in TAGS])
PREFIXES = np.array([tag[:2] for tag in TAGS])
NAMES = [set(matcher.get("names", [])) for matcher in RULER["matchers"]]
# No match is longer than this, and no assertion looks further.
REACH = 500


def stops_of(automaton, text, position, step=1):
    """The positions at which a regex's automaton accepts, the nearest first. It reads each character once."""
    stops = []
    state = 0
    for _ in range(REACH + 1):
        if state in automaton["finals"]:
            stops.append(position)
        if position == (len(text) if step > 0 else 0):
            break
        code = ord(text[position if step > 0 else position - 1])
        position += step
        state = next((to for own, to in automaton["moves"][state] if bisect_right(automaton["sets"][own], code) % 2), None)
        if state is None:
            break
    return stops


def holds(pattern, side, text, position):
    own = [each for each in pattern["assertions"] if each["at"] == side]
    return all(bool(stops_of(each, text, position, each["step"])) != each["negate"] for each in own)


def hash_of(words):
    return short_hash(utf16(" ".join(words).lower()))


def matches_in(matcher, names, text, tokens):
    """The longest match from each token on, as a run of whole tokens. Matches do not overlap."""
    token_after = {end: i + 1 for i, (_, end) in enumerate(tokens)}
    words = [text[start:end] for start, end in tokens]
    first = 0
    while first < len(tokens):
        start = tokens[first][0]
        reach = min(len(tokens), first + matcher.get("longest", 0))
        ends = [end for end in range(first + 1, reach + 1) if hash_of(words[first:end]) in names]
        for pattern in matcher.get("patterns", []):
            stops = [stop for stop in stops_of(pattern, text, start) if stop > start and stop in token_after]
            if stops and holds(pattern, "start", text, start):
                ends += [token_after[stop] for stop in stops if holds(pattern, "end", text, stop)]
        if ends:
            yield first, max(ends)
        first = max([first + 1, *ends])


def with_evidence(emissions, text, tokens, label):
    """A text's emissions, with what regexes, shapes, listed names and its label say."""
    gains = np.zeros((len(tokens), len(TAGS)))
    losses = np.zeros((len(tokens) + 1, len(TAGS)))
    for kind, penalty in RULER["shaped"]:
        gains[:, TYPES == kind] = -penalty
    for matcher, names in zip(RULER["matchers"], NAMES):
        own = TYPES == matcher["type"]
        begins, continues = (np.where(own & (PREFIXES == each), matcher["weight"], -np.inf) for each in ["B-", "I-"])
        for first, end in matches_in(matcher, names, text, tokens):
            gains[first] = np.maximum(gains[first], begins)
            gains[first + 1 : end] = np.maximum(gains[first + 1 : end], continues)
            losses[end] = np.maximum(losses[end], continues)
    scores = emissions + gains - losses[:-1]
    for usual in RULER["usual"]:
        if usual["label"] == label:
            penalties = usual["penalty"] * ~np.isin(TYPES, ["", *usual["types"]])
            # Doubt about a token's likeliest type is no evidence for another type.
            doubts = penalties[scores[:, :-1].argmax(axis=1), None]
            scores -= np.maximum(penalties, doubts) * (TYPES != "")
    return scores


def cut_of(affix, word):
    """Where the affix cuts the word, or None."""
    if "seam" in affix:
        found = PATTERNS[affix["seam"]].match(word)
        return found and found.end()
    cut = len(word) - affix["length"] if affix["side"] == "end" else affix["length"]
    rest = word[cut:] if affix["side"] == "end" else word[:cut]
    return cut if 0 < cut < len(word) and hash_of([rest]) == affix["hash"] else None


def without_affixes(text, kind, first, last):
    """The mention from one token to another without their affixes, beside any mention that those are."""
    own = {"start": first[0], "end": last[1]}
    others = []
    for side, (start, end) in [("end", last), ("start", first)]:
        word = text[start : min(end, own["end"])]
        fitting = [each for each in RULER["affixes"] if each["type"] == kind and each["side"] == side and cut_of(each, word)]
        if not fitting or hash_of([word]) in RULER["uncut"]:
            continue
        own[side] = start + cut_of(fitting[0], word)
        if "rest" in fitting[0]:
            others.append((own[side], end, fitting[0]["rest"]) if side == "end" else (start, own[side], fitting[0]["rest"]))
    return sorted([(own["start"], own["end"], kind), *others])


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
    text = row["text"]
    label = LABELS[scores["logits"].argmax()] if "logits" in scores else None
    # The last tag stands before and after the sentence.
    emissions = with_evidence(scores["emissions"], text, tokens, label)[:, :-1]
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
        # A row's own tokens are never cut.
        whole = [(tokens[first][0], tokens[last][1], kind)]
        parts = whole if "tokens" in row else without_affixes(text, kind, tokens[first], tokens[last])
        if probability >= threshold:
            spans += [{**mention_of(text, *part), "probability": probability} for part in parts]
    return {"spans": spans}


HEADS["spans"] = spans_head

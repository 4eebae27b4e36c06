import argparse
import codecs
import sys

MOST_CHARACTERS = 20_000


def line_hash(line):
    return short_hash(utf16(line.lower()))


def on_excerpts(read, excerpt):
    """A reader of each text's start, less its boilerplate. For a lexical one, such a line is one term."""
    known = set(excerpt.get("boilerplate", []))

    def excerpt_of(text):
        if "boilerplate" not in excerpt:
            return text
        lines = [line for line in map(trimmed, text[:MOST_CHARACTERS].split("\n")) if line]
        hashes = [line_hash(line) for line in lines]
        own = [line for line, key in zip(lines, hashes) if key not in known]
        if not excerpt.get("lexical"):
            return "\n".join(own or lines)
        lead = own[0][:120] if own else ""
        return "\n".join([lead] * 7 + [key if key in known else line for line, key in zip(lines, hashes)])

    return lambda rows: read([{"text": excerpt_of(row["text"])[: excerpt["characters"]]} for row in rows])


def reader_of(member):
    read = READERS[member["reader"]](member)
    return on_excerpts(read, member["excerpt"]) if "excerpt" in member else read


MEMBERS = [(member, reader_of(member)) for member in MANIFEST["members"]]
CALIBRATION = MANIFEST.get("calibration", {})


def blend(members):
    """The weighted mean of each score over the members that have it."""
    blended = {}
    for name in {name for _, scores in members for name in scores}:
        having = [(member.get(f"{name}Weight", member["weight"]), np.asarray(scores[name], np.float64)) for member, scores in members if name in scores]
        blended[name] = sum(weight * values for weight, values in having) / sum(weight for weight, _ in having)
    return blended


def heaviest_words(prediction):
    """The five words without which the answer's probability falls most. Many words are first tried in runs."""
    text = prediction["text"][:MOST_CHARACTERS]
    answer = prediction.get("labels") or [max(prediction["probabilities"], key=prediction["probabilities"].get)]

    def without(run):
        edges = [0, *(edge for word in run for edge in word), len(text)]
        return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2]))

    def heaviest_of(runs, count):
        predictions = predict([without(run) for run in [[], *runs]])
        whole, *left = [np.mean([each["probabilities"][label] for label in answer]) for each in predictions]
        return sorted(zip(runs, (float(whole - rest) for rest in left)), key=lambda pair: -pair[1])[:count]

    known = set(MANIFEST["members"][0].get("excerpt", {}).get("boilerplate", []))
    own = [" " * len(line) if line_hash(trimmed(line)) in known else line for line in text.split("\n")]
    words = tokens_of({"text": "\n".join(own)})[:200]
    while len(words) > 32:
        runs = [words[i * len(words) // 8 : (i + 1) * len(words) // 8] for i in range(8)]
        words = sorted(word for run, _ in heaviest_of(runs, 3) for word in run)
    heaviest = heaviest_of([[word] for word in words], 5)
    return [{"start": start, "end": end, "weight": weight} for [(start, end)], weight in heaviest if weight > 1e-5]


def row_of(given):
    """A dict's "text" is the whole text, unless the model has it as one column of several."""
    if isinstance(given, str):
        return {"text": given}
    names = MANIFEST.get("textColumns", [])
    cells = [given[name] for name in names if given.get(name) is not None]
    if "text" in given and ("text" not in names or len(cells) == 1):
        return given
    if not cells:
        raise KeyError(f"a text needs one of the keys {['text', *names]}")
    return {"text": cells[0] if len(cells) == 1 else "\n".join(filter(None, map(trimmed, cells)))}


def predict(texts, threshold=None, explain=False):
    """A prediction for each text. A threshold takes the place of the model's own rules for withholding an answer.

    A text that is already cut into words is {"text": ..., "tokens": [{"start": ..., "end": ...}, ...]}.
    A model that was trained on several columns also takes a dict of those, such as {"title": ..., "body": ...}.
    """
    if isinstance(texts, str):
        raise TypeError("predict takes a list of texts")
    if threshold is not None and not 0 <= threshold <= 1:
        raise ValueError("the threshold must be a number from 0 to 1")
    if explain and MANIFEST["heads"] == ["spans"]:
        raise ValueError("--explain tells why a text got its label, and this model finds only entities")
    given = [row_of(text) for text in texts]
    if not given:
        return []
    # Offsets count from the start of a text, so only a model without them reads it trimmed.
    rows = given if TAGS else [{"text": trimmed(row["text"])} for row in given]
    readings = [(member, read(rows)) for member, read in MEMBERS]
    blended = [blend([(member, scores[i]) for member, scores in readings]) for i in range(len(rows))]

    least = CALIBRATION.get("closeness", -np.inf) if threshold is None else -np.inf
    predictions = []
    for row, scores in zip(given, blended):
        is_far = not trimmed(row["text"]) or scores.get("closeness", np.inf) < least
        prediction = {"text": row["text"]}
        for name in MANIFEST["heads"]:
            scaling = CALIBRATION.get(name, {"slope": 1})
            own = scaling.get("threshold", 0) if threshold is None else threshold
            prediction.update(HEADS[name]({**row, "isFar": is_far, "hasThreshold": threshold is not None}, scores, scaling, own))
        if explain:
            prediction["because"] = {"rows": [], "words": heaviest_words(prediction)}
        predictions.append(prediction)
    return predictions


def arriving_lines():
    """The lines of stdin, in lists of as many as have arrived."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    rest = ""
    while chunk := sys.stdin.buffer.read1(2**14):
        *lines, rest = (rest + decoder.decode(chunk)).split("\n")
        yield [line.rstrip("\r") for line in lines]
    if rest:
        yield [rest]


def main():
    parser = argparse.ArgumentParser(description="Prints a line of JSON for each text.")
    parser.add_argument("texts", nargs="*", help="default: the lines of stdin")
    parser.add_argument("--threshold", type=float, help="give no answer that is less likely than this (default: the model's own)")
    parser.add_argument("--words", action="store_true", help="the texts are already cut into words, at their spaces")
    parser.add_argument("--explain", action="store_true", help="add the words that weighed most")
    flags = parser.parse_intermixed_args()
    if not 0 <= (flags.threshold or 0) <= 1:
        parser.error("--threshold must be a number from 0 to 1")
    for texts in [flags.texts] if flags.texts else arriving_lines():
        rows = [{"text": text} for text in texts]
        for row in rows if flags.words else []:
            row["tokens"] = [{"start": word.start(), "end": word.end()} for word in re.finditer(r"\S+", row["text"])]
        for prediction in predict(rows, flags.threshold, flags.explain):
            print(json.dumps(prediction))
        sys.stdout.flush()


if __name__ == "__main__":
    main()

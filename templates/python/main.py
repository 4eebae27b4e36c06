import argparse
import codecs
import sys

MEMBERS = [(member["weight"], READERS[member["reader"]](member)) for member in MANIFEST["members"]]
CALIBRATION = MANIFEST.get("calibration", {})


def blend(members):
    """The weighted mean of each score over the members that have it."""
    blended = {}
    for name in {name for _, scores in members for name in scores}:
        having = [(weight, np.asarray(scores[name], np.float64)) for weight, scores in members if name in scores]
        blended[name] = sum(weight * values for weight, values in having) / sum(weight for weight, _ in having)
    return blended


def predict(texts, threshold=None):
    """A prediction for each text. A threshold takes the place of the model's own rules for withholding an answer.

    A text that is already cut into words is {"text": ..., "tokens": [{"start": ..., "end": ...}, ...]}.
    """
    if isinstance(texts, str):
        raise TypeError("predict takes a list of texts")
    if threshold is not None and not 0 <= threshold <= 1:
        raise ValueError("the threshold must be a number from 0 to 1")
    given = [{"text": text} if isinstance(text, str) else text for text in texts]
    if not given:
        return []
    # Offsets count from the start of a text, so only a model without them reads it trimmed.
    rows = given if TAGS else [{"text": trimmed(row["text"])} for row in given]
    readings = [(weight, read(rows)) for weight, read in MEMBERS]
    blended = [blend([(weight, scores[i]) for weight, scores in readings]) for i in range(len(rows))]

    least = CALIBRATION.get("closeness", -np.inf) if threshold is None else -np.inf
    predictions = []
    for row, scores in zip(given, blended):
        is_far = not trimmed(row["text"]) or scores.get("closeness", np.inf) < least
        prediction = {"text": row["text"]}
        for name in MANIFEST["heads"]:
            scaling = CALIBRATION.get(name, {"slope": 1})
            own = scaling.get("threshold", 0) if threshold is None else threshold
            prediction.update(HEADS[name]({**row, "isFar": is_far, "hasThreshold": threshold is not None}, scores, scaling, own))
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
    flags = parser.parse_intermixed_args()
    if not 0 <= (flags.threshold or 0) <= 1:
        parser.error("--threshold must be a number from 0 to 1")
    for texts in [flags.texts] if flags.texts else arriving_lines():
        rows = [{"text": text} for text in texts]
        for row in rows if flags.words else []:
            row["tokens"] = [{"start": word.start(), "end": word.end()} for word in re.finditer(r"\S+", row["text"])]
        for prediction in predict(rows, flags.threshold):
            print(json.dumps(prediction))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
